"""What an instruction asks for, once it is tied to the scene."""

from dataclasses import dataclass

from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.scene.graph import USER_FRAME, Node


@dataclass(frozen=True)
class Goal:
    """One use of one skill, on nodes as they were when it was grounded."""

    skill: str
    target: Node | None = None
    relation: str = ""
    destination: Node | None = None  # None with a relation: the table
    frame: str = USER_FRAME  # of a relation such as left_of
    optional: bool = False  # if it cannot be done, the task goes on without it
    custom: bool = False  # the skill is a user's own

    def words(self, voice: Voice) -> str:
        place = voice.place(self.relation, self.destination) if self.relation else ""
        if self.custom:
            return voice("custom", skill=self.skill, node=self.target or "", place=place).strip()
        node = self.target or voice("you")
        return voice(self.skill, node=node, other=self.destination, place=place)

    def held_after(self, held: Node | None) -> Node | None:
        return (
            self.target
            if self.skill == "pick"
            else held
            if self.skill in ("home", "look")
            else None
        )

    @property
    def touched(self) -> list[Node]:
        handled = (
            self.target if self.skill not in ("follow", "look", "put_down", "let_go") else None
        )
        under = self.destination if self.relation in ("on", "inside") else None
        return [node for node in (handled, under) if node]

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for goals that ask the same."""
        return self.skill, self.relation, *(n and n.id for n in (self.target, self.destination))
