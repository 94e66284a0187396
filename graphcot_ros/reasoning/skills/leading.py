"""Picking and placing by a policy that finds its own way. The graph only judges what it does."""

from collections.abc import Callable
from dataclasses import replace

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE, KEEP_GRIP, SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.skills.arm import EMPTY_GRIPPER_M, GRIPPER_SETTLE_S, Arm
from graphcot_ros.reasoning.skills.load import BumpError, Load, StepError
from graphcot_ros.reasoning.skills.moving import Pick, Place
from graphcot_ros.reasoning.skills.travel import Check, Steps
from graphcot_ros.scene.graph import SUPPORTS, Grasp, Node

ON_TARGET_M = 0.02  # the tool's centre, beyond the target's box
ASTRAY_M, DESCENT_M = 0.055, 0.025  # a hand that comes down farther off is after something else
HIGHEST_RELEASE_M = 0.03  # of the load's underside, above what is to bear it or its rim
WORKED_M = 0.003  # of the fingers' travel
AT_HOME = (0.05, 0.3)  # m and rad
_ENGLISH = Voice("en")


def grasping_words(target: Node) -> str:
    """Restated in English from the graph, so that "the other one" or "它" mean something."""
    return f"pick up {_ENGLISH.name(target)}"


def placing_words(relation: str, destination: Node | None) -> str:
    return f"put it {_ENGLISH.place(relation or 'on', destination)}"


class LedPick(Pick):
    def run(self) -> Steps:
        yield from _grasp(self.arm, self.arm.loads(self.target)[0])
        if load := self.arm.now.load:
            yield from self.arm.take(load)


class LedPlace(Place):
    def run(self) -> Steps:
        arm, (planned, pose), destination = self.arm, self._plan(), self.destination
        yield from _grasp(arm, planned)
        if load := arm.now.load:
            yield from self._place(load, pose, destination)
        workspace = arm.workspace(None)
        home = arm.subgoal("home", workspace.home(None), KEEP_GRIP)
        yield from arm.move(
            replace(
                home,
                transit_height=workspace.transit_height(None),
                allowed_contacts=(planned.node.id,),
                tolerance_m=AT_HOME[0],
                tolerance_rad=AT_HOME[1],
            )
        )

    def _place(self, load: Load, pose: Array, destination: Node | None) -> Steps:
        arm, gripped = self.arm, self.arm.now.arm.gripper_width
        holding = replace(
            arm.subgoal(FIND_PLACE, pose, 0.0, load.node, destination),
            words=placing_words(self.goal.relation, destination),
            transit_height=arm.workspace(load.node).transit_height(load),
        )
        free = replace(holding, gripper_width=load.grasp.opening)
        bearer = destination if self.goal.relation in SUPPORTS else None
        floor = bearer.extent.top if bearer else arm.now.graph.surface.top

        def subgoal() -> SubGoal:
            """The controller lets the fingers open only where the load would come to no harm."""
            center = (arm.pose @ load.tool_from_object)[:3, 3]
            low = center[2] - load.node.box.size[2] / 2 < floor + HIGHEST_RELEASE_M
            over = bearer is None or bearer.box.covers(center[None])[0]
            return (
                free
                if (low and over) or arm.now.arm.gripper_width > gripped + WORKED_M
                else holding
            )

        def check() -> None:
            arm.check_grip()
            if destination:
                arm.check_still(destination)

        try:
            yield from _until_fingers_stop(arm, subgoal, lambda it: it > gripped + WORKED_M, check)
        except BumpError:  # a load that has shifted in the grip touches down early
            if subgoal() is holding:
                raise
            yield from arm.let_go(load)
        arm.now.load = None


def _grasp(arm: Arm, planned: Load) -> Steps:
    """The planner's own grasp goes along for RViz, for reports and for the oracle."""
    if arm.now.load:
        return
    node, widest = planned.node, 0.0
    height = arm.workspace(node).transit_height(None)
    lowest = min(height, arm.pose[2, 3]) - DESCENT_M
    subgoal = replace(
        arm.subgoal(
            FIND_GRASP, planned.grasp.base_from_tool, planned.grasp.opening, node, touching=True
        ),
        words=grasping_words(node),
        transit_height=height,
    )

    def check() -> None:
        arm.require_touchable(arm.node(node))
        tool = arm.pose[None, :3, 3]
        if not node.extent.contains(tool, ASTRAY_M)[0]:
            arm.check_still(node)
        if tool[0, 2] < lowest and not node.extent.covers(tool, ASTRAY_M)[0]:
            raise StepError(arm.voice("astray", node=node))

    def closed(width: float) -> bool:
        """Fingers that narrow on the way are only being shaped for the grasp."""
        nonlocal widest
        there = node.extent.contains(arm.pose[None, :3, 3], ON_TARGET_M)[0]
        widest = max(widest, width) if there else width
        # From when they begin to close, a stop or a failure has to reckon with the load.
        grasp = Grasp(arm.pose, width, widest, planned.grasp.kind)
        arm.now.load = Load(node, grasp) if width < widest - WORKED_M else None
        return bool(arm.now.load) or width < EMPTY_GRIPPER_M

    if arm.parameters.confirm:
        yield from arm.confirmation((), planned, check)
    # A step of its own, or the guard would take the load on the table for one about to strike it.
    closing = replace(subgoal, gripper_width=0.0)
    yield from _until_fingers_stop(arm, lambda: closing if arm.now.load else subgoal, closed, check)
    if (width := arm.now.arm.gripper_width) < EMPTY_GRIPPER_M:
        yield from arm.let_go(Load(node, replace(planned.grasp, base_from_tool=arm.pose)))
        raise StepError(arm.voice("missed", node=node, width=round(width * 1000)))
    arm.note("check", "gripping", node, width=round(width * 1000))


def _until_fingers_stop(
    arm: Arm, subgoal: Callable[[], SubGoal], worked: Callable[[float], bool], check: Check
) -> Steps:
    now = arm.now
    start, settled, resting = now.arm.stamp, now.arm, now.force
    while True:
        yield (wanted := subgoal())
        if now.hold and now.hold.obstacle:  # sent anew from here, it could creep closer
            raise StepError(arm.in_the_way(now.hold.obstacle))
        if now.hold:
            now.notes.append(ReasoningStep("check", arm.voice("held", reason=now.hold.reason)))
            yield from arm.pause(check)
        if abs(now.arm.gripper_width - settled.gripper_width) > 0.0005:
            settled = now.arm
        if not worked(now.arm.gripper_width):
            check()
            arm.check_force(resting, wanted)
        elif now.arm.stamp - settled.stamp > GRIPPER_SETTLE_S:
            return
        arm.check_time(wanted.skill, start)
