"""The command line. Each command's module is imported only when it runs."""

import argparse
import importlib
import signal
import sys
from typing import NoReturn

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.parameters import LEARNED_POLICIES, POLICIES, SIGLIP_MODEL, SIMULATION_DOMAIN

DEFAULT_INSTRUCTION = "put the red mug in the box"
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInputError(f"{message[0].upper()}{message[1:]}: see `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="graphcot", description="Say it and the arm does it.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, meaning: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=meaning, description=meaning)

    demo = command("demo", "Start the node graph, instruct it, show the outcome, and stop.")
    demo.add_argument("text", nargs="?", default=DEFAULT_INSTRUCTION, help="in English or Chinese")
    demo.add_argument("--seed", default="0", help="decides objects, light and camera pose")
    demo.add_argument("--scene", default="demo", help="or the scene of any suite, such as pour")
    demo.add_argument("--video", default="graphcot-demo.mp4", help="an .mp4 or .gif file to write")
    demo.add_argument("--report", default="graphcot-demo.html", help="the page to write")
    demo.add_argument(
        "--record", default="", metavar="DIR", help="a new folder, to keep the bag in"
    )
    demo.add_argument("--no-viewer", action="store_true", help="open no window")
    demo.add_argument("--no-ros", action="store_true", help="run the stages in one process")

    up = command("up", "Keep the node graph running, as `ros2 launch … bringup.launch.py` does.")
    up.add_argument("arguments", nargs="*", metavar="name:=value")
    up.add_argument("--show-args", action="store_true", help="list the arguments, and stop")

    say = command("say", "Instruct the running graph; without TEXT, one instruction per line.")
    say.add_argument("text", nargs="?")

    evaluate = command("eval", "Score episodes against simulator truth.")
    evaluate.add_argument("--suite", default="basic")
    evaluate.add_argument(
        "--seeds", default="0:50", metavar="A:B", help="from A up to, not with, B"
    )
    evaluate.add_argument("--ros", action="store_true", help="on real nodes, in real time")
    evaluate.add_argument("--policy-delay", default="", metavar="S", help="holds each chunk back")
    evaluate.add_argument("--out", default="", metavar="FILE", help="by default in the data folder")

    collect = command("collect", "Record demonstrations as a LeRobotDataset, or convert bags.")
    collect.add_argument("bags", nargs="*", metavar="BAG", help="recordings; without, it simulates")
    collect.add_argument("--out", required=True, metavar="DIR", help="new, or a dataset to add to")
    collect.add_argument("--suite", default="seen")
    collect.add_argument("--seeds", default="0:100", metavar="A:B")
    collect.add_argument("--robot", default="", help="by default fr3, or the recorded one")
    collect.add_argument("--hands", action="store_true", help="simulate hand tracks instead")
    for each in (evaluate, collect):
        each.add_argument("--workers", type=int, default=1, help="processes on this machine")
        each.add_argument("--cluster", default="", metavar="ADDRESS", help="of Ray, or auto")

    stages = _train_stages(command("train", "Train perception, the interpreter or a policy."))

    compare = command("compare", "Pair the seeds of two evaluations: which failures went where?")
    compare.add_argument("a", metavar="A", help="results that `eval` saved")
    compare.add_argument("b", metavar="B")

    replay = command("replay", "Run a bag through today's perception and planner, with no arm.")
    report = command("report", "Explain a recording in one HTML page.")
    for each in (replay, report):
        each.add_argument("bag", metavar="BAG", help="a rosbag2 folder, or its .mcap or .db3 file")
        each.add_argument("--robot", default="", help="by default the recorded one")
    replay.add_argument("arguments", nargs="*", metavar="name:=value", help="parameters to change")
    replay.add_argument("--instruction", metavar="TEXT", help="in place of the first recorded one")
    replay.add_argument(
        "--calibration", default="", metavar="FILE", help="in place of the bag's TF"
    )
    report.add_argument(
        "--out", default="", metavar="FILE.html", help="by default named as the bag"
    )

    gazebo = command(
        "gazebo", "Run Gazebo and its bridge, for the launch file; or export its world."
    )
    gazebo.add_argument("arguments", nargs="*", metavar="name:=value", help="as for `up`")
    gazebo.add_argument("--export", default="", metavar="DIR", help="only write world.sdf there")

    smooth = command("smooth", "Turn a stream of joint positions into the 1 kHz commands.")
    smooth.add_argument("stream", metavar="STREAM.csv", help="t and the joints, in s and rad")
    smooth.add_argument("--out", required=True, metavar="OUT.csv")

    doctor = command("doctor", "List what is missing or mismatched on a running system.")
    calibrate = command("calibrate", "Solve or check where the camera is, relative to the arm.")
    solve, check, live = _calibrate_actions(calibrate)
    for each in (doctor, live):
        each.add_argument("arguments", nargs="*", metavar="name:=value", help="as for `up`")

    perceive = command("perceive", "Turn a folder of RGB-D frames into graphs, masks and overlays.")
    perceive.add_argument("folder", metavar="DIR", help="NAME-color.*, NAME-depth.png, camera.yaml")
    perceive.add_argument("--out", required=True)
    perceive.add_argument("--depth-scale", default="0.001", metavar="M", help="metres per unit")
    perceive.add_argument("--detector-model", default="", help="a Grounding DINO name or folder")
    perceive.add_argument("--objects-file", default="", help="of taught objects")

    plan = command("plan", "Reason about a scene file, without an arm.")
    plan.add_argument("text", nargs="*", help="an instruction, or the turns of a dialogue")
    plan.add_argument("--scene", metavar="FILE")
    plan.add_argument("--batch", metavar="CASES.jsonl", help="gives one line of JSON per case")

    plan.add_argument(
        "--language-model", default="", metavar="NAME", help="interpret with this chat model"
    )
    plan.add_argument(
        "--language-url", default="", metavar="URL", help="of an OpenAI-compatible server"
    )
    plan.add_argument("--language-timeout-s", default="", metavar="S")
    plan.add_argument("--skill-files", default="", metavar="FILES", help="with skills of your own")

    memory = command("memory", 'List or clear what is remembered, such as "my usual cup".')
    memory.add_argument("action", nargs="?", choices=("list", "clear"), default="list")
    memory.add_argument("name", nargs="*", help="to clear, as it is listed; all without it")

    teach = command("teach", "Name an object that the running graph sees, for good.")
    teach.add_argument("name")
    teach.add_argument("--node", type=int, default=0, help="its id; needed if there are several")
    teach.add_argument("--views", type=int, default=3, help="how many to take")
    teach.add_argument("--grasp", default="", help="top, rim, side or handle")
    teach.add_argument("--force", type=float, default=0.0, metavar="N", help="grip force")
    teach.add_argument("--never-touch", action="store_true")
    teach.add_argument("--forget", action="store_true", help="drop the name")

    setup = command("setup", "Compile the ROS interfaces and download the models, ahead of need.")
    setup.add_argument(
        "--gazebo", action="store_true", help="also install Gazebo, if there is none"
    )

    for each in (say, teach):
        each.add_argument(
            "--domain-id", default=str(SIMULATION_DOMAIN), help="the simulation's domain"
        )
        each.add_argument("--real", action="store_true", help="use this shell's ROS domain instead")
    for each in (demo, evaluate, smooth, solve):
        each.add_argument("--robot", default="fr3", help="fr3, panda, gen3 or a profile file")
    for each in (demo, evaluate):
        each.add_argument("--speed", default="", help="share of full speed")
        each.add_argument("--backend", default="mujoco", help="mujoco, gazebo or stand_in")
        each.add_argument("--policy", default="geometric", help=", ".join(POLICIES))
        each.add_argument("--checkpoint", default="", metavar="DIR", help="of a trained policy")
    for each in (demo, evaluate, replay):
        each.add_argument("--params-file", default="", help="a ROS 2 parameter file")
    for each in (demo, evaluate, perceive, setup):
        each.add_argument("--model", default=SIGLIP_MODEL, help="a SigLIP 2 name or folder")
    for each in (plan, memory):
        each.add_argument("--memory-file", default="", help="by default in the user's data folder")
    answering = (
        demo,
        evaluate,
        collect,
        compare,
        replay,
        report,
        say,
        perceive,
        plan,
        memory,
        smooth,
        doctor,
    )
    for each in (*answering, *stages, solve, check, live):
        each.add_argument("--json", action="store_true", help="print only JSON on standard output")
    return parser


def _train_stages(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    stages = parser.add_subparsers(dest="stage", required=True, metavar="STAGE")
    perception = stages.add_parser("perception", help="an adapter, for your own objects")
    perception.add_argument("--objects", default="", metavar="DIR", help="with NAME/*.png or .jpg")
    perception.add_argument("--scenes", default="300000:300060", metavar="A:B", help="seeds")
    perception.add_argument("--model", default=SIGLIP_MODEL, help="a SigLIP 2 name or folder")
    language = stages.add_parser("language", help="fine-tune a language model as the interpreter")
    language.add_argument("--language-model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    language.add_argument("--samples", type=int, default=600, help="instructions to generate")
    language.add_argument("--judged", type=int, default=30, help="others, to measure it on")
    policy = stages.add_parser("policy", help="imitation, then reinforcement")
    policy.add_argument("policy", choices=LEARNED_POLICIES)
    policy.add_argument("--data", required=True, nargs="+", metavar="DIR", help="datasets to mix")
    policy.add_argument("--preset", default="small", help="small or full")
    policy.add_argument("--batch", type=int, help="examples in each step")
    policy.add_argument("--robot", default="", help="by default the first dataset's")
    policy.add_argument("--flat", action="store_true", help="without the sub-goal's pose")
    policy.add_argument("--hands", nargs="+", default=[], metavar="FILE", help="tracks, for ghost")
    policy.add_argument("--questions", metavar="FILE", help="about images, for rt2; or drawn ones")
    policy.add_argument("--question-share", type=float, default=0.25, help="of rt2's examples")
    for each in (perception, language, policy):
        each.add_argument("--out", required=True, metavar="DIR", help="new, or one to resume")
        each.add_argument("--steps", type=int)
        each.add_argument("--rate", type=float, help="of learning, at its highest")
        each.add_argument("--seed", type=int, default=0)
    return [perception, language, policy]


def _calibrate_actions(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    solve = actions.add_parser("solve", help="from recorded samples")
    check = actions.add_parser("check", help="a calibration against recorded samples")
    live = actions.add_parser(
        "live", help="from a running system; it moves the arm unless --guided"
    )
    board = actions.add_parser("board", help="write a ChArUco board to print")
    for each in (solve, check):
        each.add_argument("samples", metavar="SAMPLES", help="in MoveIt Calibration's format")
    for each in (solve, check, live):
        each.add_argument("--mount", choices=("wrist", "fixed"), required=each is not check)
    for each in (solve, live, board):
        each.add_argument("--out", required=each is not solve, metavar="FILE")
    solve.add_argument(
        "--camera-frame", default="camera_color_optical_frame", help="of the samples"
    )
    solve.add_argument(
        "--parent-frame", default="", help="by default the profile's base or tool link"
    )
    check.add_argument("--calibration", required=True, metavar="FILE")
    live.add_argument("--guided", action="store_true", help="you move the arm, by hand")
    live.add_argument("--count", type=int, default=15, help="of guided samples")
    board.add_argument("--square-m", default="0.03")
    return [solve, check, live]


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # each unwinds, which ends the nodes
    try:
        parser = build_parser()
        options, rest = parser.parse_known_args()
        # argparse stops taking `name:=value` words at the first option.
        if rest and not (hasattr(options, "arguments") and all(":=" in word for word in rest)):
            parser.parse_args()
        getattr(options, "arguments", []).extend(rest)
        sys.exit(importlib.import_module(f"graphcot_ros.cli.{options.command}").run(options))
    except GraphCotError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
