"""A session on real ROS 2 nodes, in a domain of its own."""

import contextlib
import tempfile
from dataclasses import replace

from std_srvs.srv import Trigger

from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.nodes.client import Client
from graphcot_ros.pipeline.session import Listener, Outcome
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.domains import reserve_private_domain
from graphcot_ros.sim.truth import Truth
from graphcot_ros.standalone.environment import join_domain
from graphcot_ros.standalone.gazebo import start_graph

READY_TIMEOUT_S = 180.0


class LiveSession:
    def __init__(self, parameters: GraphParameters, listener: Listener) -> None:
        self._truth: list[Truth] = []
        self._unread = ""
        self.graphs: list[SceneGraph] = []
        with contextlib.ExitStack() as stack:
            self.domain_id, claim = reserve_private_domain()
            stack.enter_context(claim)
            # Truth reaches the scorer through a file, so that no node can subscribe to it.
            self._log = stack.enter_context(tempfile.NamedTemporaryFile("r", prefix="graphcot_"))
            simulator = replace(parameters.simulated, truth_file=self._log.name)
            parameters = replace(parameters, simulator=simulator)
            self.supervisor = start_graph(parameters, self.domain_id, quiet=True)
            stack.callback(self.supervisor.close)
            join_domain(self.domain_id)
            self.client = Client(self.domain_id, listener, self.supervisor.check, simulator.cameras)
            self._must_check = parameters.calibration.require_check
            stack.callback(self.client.close)
            self.client.on_graph = self.graphs.append
            self._cleanup = stack.pop_all()

    def wait_until_ready(self) -> SceneGraph:
        """As a user would, it asks for the calibration check where that is required."""
        client = self.client
        if self._must_check and client.wait_for_planner(READY_TIMEOUT_S):
            self._must_check = False
            answer = client.call(
                Trigger, topics.CHECK_CALIBRATION, Trigger.Request(), 3 * READY_TIMEOUT_S
            )
            if not answer.success:
                raise GraphCotError(answer.message)
        return client.wait_until_ready(READY_TIMEOUT_S)

    def execute(self, text: str) -> Outcome:
        return self.client.execute(text)

    def wait(self, seconds: float) -> None:
        until = self.truth()[-1].time + seconds
        if not self.client.spin_until(lambda: self.truth()[-1].time >= until, 10 + 5 * seconds):
            raise GraphCotError("The simulator's clock stands still.")

    def truth(self) -> list[Truth]:
        *lines, self._unread = (self._unread + self._log.read()).split("\n")
        self._truth += map(Truth.from_json, lines)
        return self._truth

    def close(self) -> None:
        self._cleanup.close()
