"""`graphcot smooth`"""

import argparse
import io
from pathlib import Path

import numpy as np

from graphcot_ros.cli.common import Console
from graphcot_ros.control.motion import TICK_S
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import write_atomically
from graphcot_ros.pipeline.smoothing import read_stream, smooth
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.limits import violations_in


def run(options: argparse.Namespace) -> int:
    profile, source, out = load_profile(options.robot), Path(options.stream), Path(options.out)
    if out.resolve() == source.resolve():
        raise BadInputError("The output would replace the stream: give --out another name.")
    times, positions = read_stream(source, profile)
    commands = smooth(times, positions, profile)
    ticks = times[0] + TICK_S * np.arange(len(commands))
    # Jerk at 1 ms turns a rounding of 1e-6 into 4000 rad/s³.
    formats, header = ["%.6f"] + ["%.12f"] * len(profile.joints), ",".join(("t", *profile.joints))
    np.savetxt(
        text := io.BytesIO(),
        np.column_stack([ticks, commands]),
        formats,
        ",",
        header=header,
        comments="",
    )
    try:
        write_atomically(out, text.getvalue(), private=False)
    except OSError as error:
        raise BadInputError(f"Cannot write {out} ({error.strerror}).") from None
    during = ticks <= times[-1]
    errors = commands[during] - np.column_stack(
        [np.interp(ticks[during], times, each) for each in positions.T]
    )
    rms = float(np.sqrt(np.mean(errors**2)) * 1000)
    broken = violations_in(commands, joint_limits(profile))
    console = Console(options.json)
    console.say(
        f"Wrote {out}: {rms:.2f} mrad RMS from the stream, {broken} commands beyond a limit."
    )
    console.result(
        {"commands": len(commands), "rms_error_mrad": round(rms, 4), "limit_violations": broken}
    )
    return int(broken > 0)
