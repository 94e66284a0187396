"""Meets goals one after another: makes way, runs the skill, checks, and tries again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.skills.arm import Arm
from graphcot_ros.reasoning.skills.clearing import hemming_in, piled_on
from graphcot_ros.reasoning.skills.load import FinalError, StepError
from graphcot_ros.reasoning.skills.moving import LetGo, Place, PutDown
from graphcot_ros.reasoning.skills.registry import Skills
from graphcot_ros.reasoning.skills.skill import Skill
from graphcot_ros.reasoning.skills.travel import Steps
from graphcot_ros.scene.graph import Node

MOST_CLEARED = 5  # for one attempt at one goal


@dataclass
class Execution:
    arm: Arm
    skills: Skills
    goals: Sequence[Goal]
    left_out: list[str] = field(default_factory=list)  # why optional goals were not met

    def check(self) -> None:
        """The preconditions, as far as they can be known before anything has been moved."""
        arm, moved = self.arm, set[int]()
        holding = arm.now.load.node.id if arm.now.load else None
        if arm.now.may_hold_something and any(
            self.skills[g.skill].needs_free_hand for g in self.goals
        ):
            raise StepError(arm.voice("may_hold"))
        failures: list[StepError] = []
        for goal in self.goals:
            involved = {node.id for node in (goal.target, goal.destination) if node}
            in_hand = goal.target is not None and goal.target.id == holding
            bare = arm if in_hand else replace(arm, now=replace(arm.now, load=None))
            skill = self.skills[goal.skill](bare, goal)
            try:
                if moved.isdisjoint(involved):
                    with _blaming(skill):
                        (self._clearing(skill) or skill).check()
                    if goal.optional:
                        return  # there is something to do
            except StepError as error:
                failures.append(error)
                if not goal.optional or len(failures) == len(self.goals):
                    raise failures[0] from None
            moved |= {goal.target.id} if goal.target else set()

    def run(self) -> Steps:
        for goal in self.goals:
            skill = self.skills[goal.skill](self.arm, goal)
            try:
                if goal.optional and not self.arm.now.load:
                    (self._clearing(skill) or skill).check()
                yield from self._attempts(skill)
            except StepError as error:
                if not goal.optional:
                    raise
                self.left_out.append(str(error))

    def _attempts(self, skill: Skill) -> Steps:
        arm = self.arm
        for remaining in reversed(range(arm.parameters.attempts)):
            try:
                yield from self._make_way(skill)
                yield from self._perform(skill)
                return
            except StepError as error:
                if isinstance(error, FinalError) or not remaining:
                    raise
                arm.now.notes.append(ReasoningStep("retry", arm.voice("retry", reason=error)))
            # Come to rest, get out of the camera's way, and look again.
            yield from arm.look()
            yield from arm.back_out()
            yield from arm.go_home()
            yield from arm.look_until_still()

    def _perform(self, skill: Skill) -> Steps:
        with _blaming(skill):
            for part in (skill.run, skill.verify):
                for step in part():
                    if not isinstance(step, SubGoal | None):
                        raise TypeError(f"{step!r} is no sub-goal: was 'yield from' meant?")
                    yield step

    def _make_way(self, skill: Skill) -> Steps:
        arm, load = self.arm, self.arm.now.load
        if not isinstance(skill, LetGo):
            yield from arm.back_out()
        if load and skill.needs_free_hand:
            wanted = skill.grasps and skill.goal.target and skill.target.id == load.node.id
            if not wanted or self._clearing(skill):
                yield from self._perform(PutDown(arm, Goal("put_down", load.node)))
        for _ in range(MOST_CLEARED):
            if (clearing := self._clearing(skill)) is None:
                return
            arm.note(
                "decide", "clearing", skill.goal.target or clearing.target, other=clearing.target
            )
            yield from self._perform(clearing)

    def _clearing(self, skill: Skill) -> Place | None:
        """The next move that makes way for the skill, if it needs one."""
        arm, workspace = skill.arm, skill.arm.workspace(None)
        if skill.goal.target is None or not skill.grasps:
            return None
        goal = replace(skill.goal, target=skill.target, destination=skill.destination)
        target, blocker = skill.target, None
        for other, base in piled_on(arm.now.graph, goal, skill.grasps):
            if not workspace.may_touch(other):
                raise FinalError(arm.voice("in_the_way", node=base, other=other))
            blocker = blocker or other

        def movable(node: Node) -> bool:
            return workspace.may_touch(node) and node is not goal.destination and not node.cavity

        hemmed_in = blocker is None and target.hemmed_in and not target.held
        if hemmed_in and not any(arm.workspace(target).grasps(target)):
            blocker = hemming_in(arm.now.graph, target, movable)
        if blocker is None:
            return None
        clearing = Place(arm, Goal("place", blocker, "on"))
        clearing.away_from = [node.extent for node in (target, goal.destination) if node]
        return clearing


@contextmanager
def _blaming(skill: Skill) -> Iterator[None]:
    """A fault in a user's skill ends its task, and not the planner."""
    try:
        yield
    except GraphCotError:
        raise
    except Exception as error:
        if not skill.goal.custom:
            raise
        raise FinalError(
            skill.voice("skill_crashed", skill=skill.name, error=repr(error))
        ) from None
