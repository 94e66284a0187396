"""Builds, serialises and reads messages from their definitions.

A publisher takes the bytes as they are. The `…_of` functions beside this file read rclpy's
messages and these alike.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import share_directory

_BLANKS = {"string": str, "bool": bool, "float32": float, "float64": float}


class Entry(NamedTuple):
    """A serialised message on its topic."""

    topic: str
    kind: str
    raw: bytes

    @staticmethod
    def of(topic: str, message: Any) -> "Entry":
        return Entry(topic, message.__msgtype__, encode(message))

    @property
    def message(self) -> Any:
        try:
            return decode(self.kind, self.raw)
        except (SerdeError, KeyError):
            raise BadInputError(f"A message on {self.topic} is no whole {self.kind}.") from None


def text_entry(topic: str, text: str) -> Entry:
    return Entry.of(topic, new("std_msgs/String", data=text))


@cache
def typestore() -> Typestore:
    store, types = get_typestore(Stores.ROS2_JAZZY), dict[str, Any]()
    for path in (share_directory() / "msg").glob("*.msg"):
        types |= get_types_from_msg(path.read_text(), full_name(path.stem))
    store.register(types)
    return store


def full_name(kind: str) -> str:
    """From "geometry_msgs/Pose" or, for one of ours, "SubGoal"."""
    package, *_, name = kind.split("/") if "/" in kind else ("graphcot_ros", kind)
    return f"{package}/msg/{name}"


def new(kind: str, /, **fields: Any) -> Any:
    """What is not given is zero or empty."""
    build, blanks, arrays = _layout(kind)
    for name in arrays.keys() & fields.keys():
        fields[name] = np.ascontiguousarray(fields[name], arrays[name]).ravel()
    return build(**fields, **{name: blanks[name]() for name in blanks.keys() - fields.keys()})


def encode(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def decode(kind: str, raw: bytes) -> Any:
    """Arrays are read-only views of `raw`."""
    return typestore().deserialize_cdr(raw, full_name(kind))


@cache
def _layout(kind: str) -> tuple[Any, dict[str, Callable[[], Any]], dict[str, str]]:
    """The class, what makes each field's blank, and the element of each numeric array."""
    blanks: dict[str, Callable[[], Any]] = {}
    arrays = {}
    detail: Any
    for name, (form, detail) in typestore().fielddefs[full_name(kind)][1]:
        if form is Nodetype.BASE:
            blanks[name] = _BLANKS.get(detail[0], int)
        elif form is Nodetype.NAME:
            blanks[name] = partial(new, detail)
        elif detail[0][0] is Nodetype.BASE and (element := detail[0][1][0]) != "string":
            arrays[name] = element
            blanks[name] = partial(np.zeros, detail[1] * (form is Nodetype.ARRAY), element)
        else:
            blanks[name] = list
    if full_name(kind) == "geometry_msgs/msg/Quaternion":
        blanks["w"] = lambda: 1.0
    return typestore().types[full_name(kind)], blanks, arrays
