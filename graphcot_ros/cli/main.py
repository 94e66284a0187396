"""The command line. Each command's module is imported only when it runs."""

import argparse
import importlib
import signal
import sys
from typing import NoReturn

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.parameters import SIGLIP_MODEL, SIMULATION_DOMAIN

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
    demo.add_argument("--video", default="graphcot-demo.mp4", help="an .mp4 or .gif file to write")
    demo.add_argument("--no-viewer", action="store_true", help="open no window")
    demo.add_argument("--no-ros", action="store_true", help="run the stages in one process")

    up = command("up", "Keep the node graph running, as `ros2 launch … bringup.launch.py` does.")
    up.add_argument("arguments", nargs="*", metavar="name:=value")
    up.add_argument("--show-args", action="store_true", help="list the arguments, and stop")

    say = command("say", "Instruct the running graph; without TEXT, one instruction per line.")
    say.add_argument("text", nargs="?")
    say.add_argument("--domain-id", default=str(SIMULATION_DOMAIN), help="the simulation's domain")

    evaluate = command("eval", "Score episodes against simulator truth.")
    evaluate.add_argument("--suite", default="basic")
    evaluate.add_argument(
        "--seeds", default="0:50", metavar="A:B", help="from A up to, not with, B"
    )
    evaluate.add_argument("--ros", action="store_true", help="on real nodes, in real time")

    setup = command("setup", "Compile the ROS interfaces and download the model, ahead of need.")

    for each in (demo, evaluate):
        each.add_argument("--backend", default="mujoco")
        each.add_argument("--policy", default="geometric")
        each.add_argument("--params-file", default="", help="a ROS 2 parameter file")
    for each in (demo, evaluate, setup):
        each.add_argument("--model", default=SIGLIP_MODEL, help="a SigLIP 2 name or folder")
    for each in (demo, evaluate, say):
        each.add_argument("--json", action="store_true", help="print only JSON on standard output")
    return parser


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # each unwinds, which ends the nodes
    try:
        options = build_parser().parse_args()
        sys.exit(importlib.import_module(f"graphcot_ros.cli.{options.command}").run(options))
    except GraphCotError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
