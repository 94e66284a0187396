"""Where the package's own files and its cache are, and how YAML is read."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from graphcot_ros.core.errors import BadInputError, GraphCotError


@cache
def share_directory() -> Path:
    """The folder with `config/` and `urdf/`: a checkout, or `share/` under pip or colcon."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent, parent / "share" / "graphcot_ros"):
            if (folder / "package.xml").is_file() and (folder / "config" / "robots").is_dir():
                return folder
    raise GraphCotError("The config folder of graphcot_ros is missing: install the package again.")


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphcot_ros"


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as scratch:
        scratch.write(content)
    Path(scratch.name).replace(path)


def read_yaml(path: Path, what: str, fix: str) -> dict[str, Any]:
    """The mapping in a YAML file. `what` and `fix` go into the message if there is none."""
    try:
        content = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except OSError as error:
        raise BadInputError(f"Cannot read the {what} {path} ({error.strerror}): {fix}.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(getattr(error, "problem", error)).split())
        mark = getattr(error, "problem_mark", None)
        line = f" on line {mark.line + 1}" if mark else ""
        raise BadInputError(f"The {what} {path} is not YAML ({cause}{line}): {fix}.") from None
    if not isinstance(content, dict):
        raise BadInputError(f"The {what} {path} holds no `key: value` entries: {fix}.")
    return content


def read_profile_entries(robot: str) -> dict[str, Any]:
    path = share_directory() / "config" / "robots" / f"{robot}.yaml"
    return read_yaml(path, "robot profile", "name a profile in config/robots")


def data_directory() -> Path:
    """For what a user would miss, unlike the cache."""
    return (
        Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "graphcot_ros"
    )
