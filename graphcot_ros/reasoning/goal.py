"""What an instruction asks for, once it is tied to the scene."""

from dataclasses import dataclass

from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Intent
from graphcot_ros.scene.graph import Node

_PICK = ["approach", "reach", "grasp", "lift"]
_OUTLINES = {
    Intent.PICK: _PICK,
    Intent.PLACE: [*_PICK, "carry", "lower", "release", "retreat", "home"],
    Intent.HOME: ["home"],
}


@dataclass(frozen=True)
class Goal:
    """A query tied to nodes, as they were when it was grounded."""

    intent: Intent
    target: Node | None = None
    relation: str = ""
    destination: Node | None = None  # None with a relation: the table

    def words(self, voice: Voice) -> str:
        place = voice.place(self.relation, self.destination) if self.relation else ""
        return voice(self.intent.value, node=self.target, place=place)

    @property
    def outline(self) -> list[str]:
        """The skills that meet it, starting with an empty gripper."""
        return _OUTLINES[self.intent]

    @property
    def forbidden(self) -> Node | None:
        """A node that it would touch, and must not."""
        touched = (self.target, self.destination if self.relation != "next_to" else None)
        return next((n for n in touched if n and n.lesson and n.lesson.never_touch), None)
