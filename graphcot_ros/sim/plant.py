"""The simulated world behind its driver, as the node graph and lockstep both run it."""

from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.driver import StrictDriver
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.limits import COMMAND_PERIOD_S
from graphcot_ros.sim.model import TIMESTEP_S
from graphcot_ros.sim.truth import Truth, Witness
from graphcot_ros.sim.world import World

_STEPS_PER_JUDGEMENT = 10


class Plant:
    def __init__(self, parameters: SimulatorParameters, scene: Scene) -> None:
        profile = load_profile(parameters.robot)
        self.world = World(profile, scene, parameters.strict)
        self.streams = parameters.output == "stream"
        self.driver = StrictDriver(profile, profile.home)
        self._strict, self._witness, self._steps = parameters.strict, Witness(self.world), 0

    @property
    def fault(self) -> str:
        return self.driver.fault and f"the arm reports {self.driver.fault}"

    def user_stop(self) -> None:
        self.driver.fault = "user_stop"

    def recover(self) -> None:
        self.driver.recover(self.world.arm_state().positions)

    def step(self, witnessed: bool) -> None:
        world, driver = self.world, self.driver
        for cycle in range(0 if self.streams else round(TIMESTEP_S / COMMAND_PERIOD_S)):
            driver.tick(world.time + cycle * COMMAND_PERIOD_S)
        self._steps += 1
        if self._steps % _STEPS_PER_JUDGEMENT == 0:
            driver.judge(self._strict)
        # A trajectory controller passes the velocity on too.
        world.command_arm(
            driver.desired[0], driver.desired[1] * (not (self.streams or driver.fault))
        )
        world.step()
        if witnessed:
            self._witness.watch()

    def snapshot(self) -> Truth:
        return self._witness.snapshot(self.driver)
