"""Where the package's own files and its cache are, and how YAML is read."""

import errno
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.settings import require_known

PROFILE_VERSION = 1


@cache
def share_directory() -> Path:
    """The folder with `config/` and `urdf/`: a checkout, or `share/` under pip or colcon."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent, parent / "share" / "graphcot_ros"):
            if (folder / "package.xml").is_file() and (folder / "config" / "robots").is_dir():
                return folder
    raise GraphCotError("The config folder of graphcot_ros is missing: install the package again.")


@cache
def package_version() -> str:
    return ElementTree.parse(share_directory() / "package.xml").findtext("version", "")


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphcot_ros"


def write_atomically(path: Path, content: bytes, private: bool = True) -> None:
    """Readers see the old file or the new one, never a part. A link stays a link."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (scratch := Path(folder, path.name)).touch(0o600 if private else 0o666)
        scratch.write_bytes(content)
        scratch.replace(path)


class _Loader(yaml.CSafeLoader):
    """PyYAML would keep the last of two equal keys, and lose the first in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{name}' comes twice", problem_mark=key.start_mark
                )
            seen.add(name)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, what: str, fix: str) -> dict[str, Any]:
    """The mapping in a YAML file. `what` and `fix` go into the message if there is none."""
    content = read_yaml_value(path, what, fix)
    if not isinstance(content, dict):
        raise BadInputError(f"The {what} {path} holds no `key: value` entries: {fix}.")
    return content


def read_yaml_value(path: Path, what: str, fix: str) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise BadInputError(f"Cannot read the {what} {path} ({error.strerror}): {fix}.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(getattr(error, "problem", error)).split())
        mark = getattr(error, "problem_mark", None)
        line = f" on line {mark.line + 1}" if mark else ""
        raise BadInputError(f"The {what} {path} is not YAML ({cause}{line}): {fix}.") from None


def profile_path(kind: str, name: str) -> Path:
    """Of a "robot" or "camera" profile: one that is shipped, or the user's own file."""
    if name.lower().endswith((".yaml", ".yml")):
        return Path(name).expanduser().absolute()
    folder = share_directory() / "config" / f"{kind}s"
    require_known(name, sorted(path.stem for path in folder.glob("*.yaml")), kind)
    return folder / f"{name}.yaml"


def read_profile_entries(kind: str, name: str) -> dict[str, Any]:
    path = profile_path(kind, name)
    entries = read_yaml(path, f"{kind} profile", f"copy one from config/{kind}s")
    if (version := entries.pop("version", PROFILE_VERSION)) not in (
        PROFILE_VERSION,
        str(PROFILE_VERSION),
    ):
        raise BadInputError(
            f"The {kind} profile {path} has version {version}: upgrade graphcot_ros."
        )
    return entries


def data_directory() -> Path:
    """For what a user would miss, unlike the cache."""
    return (
        Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "graphcot_ros"
    )
