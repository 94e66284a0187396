"""While slow reasoning runs, the arm heads for where the task will most likely be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.skills.arm import Arm
from graphcot_ros.reasoning.skills.following import hover
from graphcot_ros.scene.meaning import Meaning

PATIENCE_S = 0.3  # reasoning that takes less starts no cruise


@dataclass
class Cruise:
    text: str
    since: float
    conversation: Conversation
    arm: Arm

    def subgoal(self, now: float) -> SubGoal | None:
        return self._planned if now - self.since >= PATIENCE_S else None

    @cached_property
    def _planned(self) -> SubGoal | None:
        """Only for what the built-in interpreter, at a glance, takes as an order to fetch a thing.

        So a question, a prohibition or a model that has not been answering moves nothing.
        """
        arm, interpreter = self.arm, self.conversation.interpreter
        if arm.now.load or (interpreter and not interpreter.is_answering):
            return None
        glance = replace(self.conversation, interpreter=None, meaning=Meaning(_too_slow))
        try:
            graph = arm.now.graph
            goals = glance.decide(glance.read(self.text, graph), arm.voice, graph, None).goals
            if not (goals and goals[0].target in goals[0].touched and goals[0].target):
                return None
            return arm.routed(hover(arm, "cruise", goals[0].target.box.center), detour=False)
        except GraphCotError:
            return None


def _too_slow(texts: Sequence[str]) -> Array:
    raise GraphCotError("a glance does not wait for the pictures")
