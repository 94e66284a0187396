"""What a skill is. The built-in ones and users' own derive from the same class."""

from typing import ClassVar

from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.skills.arm import Arm
from graphcot_ros.reasoning.skills.load import FinalError
from graphcot_ros.reasoning.skills.travel import Steps
from graphcot_ros.scene.graph import Node

PICKING = ("approach", "reach", "grasp", "lift")
SETTING_DOWN = ("carry", "lower", "release", "retreat")


class Skill:
    """One instance serves one goal, through all the attempts at it."""

    name: ClassVar[str]
    words: ClassVar[tuple[str, ...]] = ()  # the verbs that ask for a user's skill
    outline: ClassVar[tuple[str, ...]] = ()  # its steps, for `graphcot plan`
    grasps: ClassVar[bool] = True  # so whatever is on the target, or hems it in, is cleared first
    needs_free_hand: ClassVar[bool] = True  # so anything else that is held is put down first

    def __init__(self, arm: Arm, goal: Goal) -> None:
        self.arm, self.goal, self.voice = arm, goal, arm.voice

    def check(self) -> None:
        """The preconditions. Raise StepError, and the instruction is refused before any motion."""

    def run(self) -> Steps:
        """Raise StepError to have the arm go home, look and try again; FinalError to give up."""
        raise NotImplementedError

    def verify(self) -> Steps:
        """The test of success, on the graph or the gripper. It fails as `run` does."""
        yield from ()

    @property
    def target(self) -> Node:
        """As the newest graph has it."""
        if self.goal.target is None:
            raise FinalError(self.voice("needs_object", skill=self.name))
        return self.arm.node(self.goal.target)

    @property
    def destination(self) -> Node | None:
        return self.goal.destination and self.arm.node(self.goal.destination)
