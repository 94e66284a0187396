"""Motion and its gates: `python -m benchmarks.motion smooth DIR | hand_eye A:B | kills SPEED`."""

import contextlib
import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import ruckig
from scipy.spatial.transform import Rotation

from graphcot_ros.calibration.file import Calibration, write_calibration
from graphcot_ros.calibration.solving import Pairs, solve
from graphcot_ros.control.motion import TICK_S
from graphcot_ros.core.geometry import Array, make_pose, pose_error, quaternion_of
from graphcot_ros.core.parameters import GraphParameters, SceneGraphParameters
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.pipeline.smoothing import read_stream, smooth
from graphcot_ros.robot.description import JointLimits, joint_limits
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.camera import base_from_optical
from graphcot_ros.sim.limits import violations_in
from graphcot_ros.sim.mount import CAMERA_OPTICAL_FRAME
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.environment import enter_ros

KILLED = ("scene_graph", "planner", "policy", "controller")
KILL_SEEDS = range(6000, 6003)
AT_REST_M_S = 0.002


def chase(times: Array, positions: Array, limits: JointLimits) -> Array:
    """Ruckig at 1 kHz, with the coming point as its target, at rest."""
    count = positions.shape[1]
    solver, request = ruckig.Ruckig(count, TICK_S), ruckig.InputParameter(count)
    result, commands = ruckig.OutputParameter(count), [positions[0]]
    request.current_position, request.max_velocity = positions[0].tolist(), limits.velocity.tolist()
    request.max_acceleration, request.max_jerk = limits.acceleration.tolist(), limits.jerk.tolist()
    for now in np.arange(times[0], times[-1], TICK_S):
        target = positions[np.searchsorted(times, now, "right")]
        for nudge in (0, 1e-7, 1e-6):  # it raises on some valid inputs, and not on their neighbours
            request.target_position = (target + nudge).tolist()
            with contextlib.suppress(ruckig.RuckigError):
                solver.update(request, result)
                break
        result.pass_to_input(request)
        commands.append(result.new_position)
    return np.array(commands)


def smoothing(folder: str) -> dict[str, Any]:
    """RMS error over all joints and ticks, against the linearly interpolated stream."""
    profile, report = load_profile("fr3"), dict[str, Any]()
    errors: dict[str, list[Array]] = {"ours": [], "ruckig": []}
    for path in sorted(Path(folder).glob("*.csv")):
        times, positions = read_stream(path, profile)
        ticks, ours = np.arange(times[0], times[-1], TICK_S), smooth(times, positions, profile)
        wanted = np.column_stack([np.interp(ticks, times, each) for each in positions.T])
        report[path.name] = {"limit_violations": violations_in(ours, joint_limits(profile))}
        for name, commands in (
            ("ours", ours),
            ("ruckig", chase(times, positions, joint_limits(profile))),
        ):
            errors[name].append(commands[: len(ticks)] - wanted)
            report[path.name][f"{name}_mrad"] = _rms_mrad(errors[name][-1])
    return report | {f"{name}_mrad": _rms_mrad(np.vstack(each)) for name, each in errors.items()}


def _rms_mrad(errors: Array) -> float:
    return round(float(np.sqrt(np.mean(errors**2)) * 1000), 2)


def hand_eye(seeds: str) -> dict[str, Any]:
    """Whole checks behind the driver's stand-in, with the error in a random direction."""
    from graphcot_ros.perception.models import Models
    from graphcot_ros.pipeline.lockstep import Lockstep

    models, trials = Models(SceneGraphParameters()), dict[str, list[Any]]()
    for seed in range(*map(int, seeds.split(":"))):
        true, way = base_from_optical(seed), Rotation.random(rng=seed).as_matrix()[0]
        errors = {
            "good": None,
            "8_mm": make_pose(0.008 * way),
            "1_deg": make_pose((0, 0, 0), Rotation.from_rotvec(way, degrees=True).as_matrix()),
        }
        for name, error in errors.items():
            with tempfile.NamedTemporaryFile(suffix=".calib") as file:
                if error is not None:
                    pose = true @ error
                    place = tuple(pose[:3, 3].tolist()), tuple(quaternion_of(pose).tolist())
                    wrong = Calibration("eye_on_base", "fr3_link0", CAMERA_OPTICAL_FRAME, *place)
                    write_calibration(Path(file.name), wrong)
                parameters = _stand_in(seed, "1", "" if error is None else file.name)
                session = Lockstep(parameters, make_scene("basic", seed), models, Listener())
                with contextlib.closing(session):
                    session.wait_until_ready()
                    session.check_calibration()
            calibrator = session.calibrator
            if verdict := calibrator.verdict:
                off = pose_error(solve(Pairs.of(calibrator.samples, False)).camera, true)[0]
                trial = verdict.cause or "passed", round(off * 1000, 2)
            trials.setdefault(name, []).append(trial if verdict else (calibrator.outcome, np.inf))
            print(seed, name, trials[name][-1], file=sys.stderr, flush=True)
    return {
        name: {
            "verdicts": {c: [t[0] for t in each].count(c) for c, *_ in each},
            "solved_median_mm": float(np.median([t[1] for t in each])),
            "solved_worst_mm": max(t[1] for t in each),
        }
        for name, each in trials.items()
    }


def kills(speed: str) -> dict[str, list[float]]:
    """Seconds from SIGKILL until the tool rests for good, on the real nodes."""
    enter_ros()
    return {node: [_kill(node, seed, speed) for seed in KILL_SEEDS] for node in KILLED}


def _kill(node: str, seed: int, speed: str) -> float:
    from graphcot_ros.srv import Instruct

    from graphcot_ros.cli.live import LiveSession

    with contextlib.closing(LiveSession(_stand_in(seed, speed), Listener())) as session:
        session.wait_until_ready()

        def speeds() -> tuple[Array, Array]:
            times, tools = zip(*((each.time, each.tool) for each in session.truth()), strict=True)
            steps = np.abs(np.diff(np.array(tools) * (0.1, 0.1, 0.1, 1), axis=0)).max(axis=(1, 2))
            return np.array(times[1:]), steps / np.diff(times)

        text = suite_task("basic", make_scene("basic", seed)).text
        session.client.call(Instruct, "/graphcot/instruct", Instruct.Request(text=text))
        if not session.client.spin_until(lambda: speeds()[1][-1] > 0.2 * float(speed), 20):
            raise SystemExit(f"The arm did not get under way in seed {seed}.")
        killed_at = session.truth()[-1].time  # a little early, which counts against us
        session.supervisor.processes[node].kill()
        time.sleep(4)
        times, found = speeds()
        if faults := session.truth()[-1].driver_faults:
            raise SystemExit(f"The driver faulted after {node} was killed: {faults}")
        return round(float(times[found > AT_REST_M_S][-1] - killed_at), 2)


def _stand_in(seed: int, speed: str, calibration: str = "") -> GraphParameters:
    arguments = LaunchArguments("stand_in", speed=speed, confirm="false", scene="basic", seed=seed)
    parameters = resolve_parameters(replace(arguments, calibration=calibration))
    return replace(parameters, calibration=replace(parameters.calibration, require_check=False))


if __name__ == "__main__":
    run = {"smooth": smoothing, "hand_eye": hand_eye, "kills": kills}[sys.argv[1]]
    print(json.dumps(run(sys.argv[2])))
