"""Gazebo's end of the bridge. It runs in Gazebo's own Python, the only one with its bindings.

Each argument is a topic, as `in|out TOPIC TYPE`. Messages pass through standard input and output
as protobuf, after their topic's number and their length. It imports nothing of this package.
"""

import importlib
import os
import re
import struct
import sys
import threading
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

MOST_PER_SECOND = 150  # Gazebo sends joint states at every step
_HEADER = struct.Struct("<II")
_WRITING = threading.Lock()


def message_class(name: str) -> Any:
    """Of a type such as gz.msgs.CameraInfo."""
    name = name.rpartition(".")[2]
    module = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
    return getattr(importlib.import_module(f"gz.msgs11.{module}_pb2"), name)


def send(stream: IO[bytes], number: int, content: bytes, *_: object) -> None:
    with _WRITING:
        stream.write(_HEADER.pack(number, len(content)))
        stream.write(content)
        stream.flush()


def received(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Until the other side has gone."""
    while len(header := stream.read(_HEADER.size)) == _HEADER.size:
        number, length = _HEADER.unpack(header)
        yield number, stream.read(length)


def relay(topics: list[str]) -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever Gazebo prints is no message
    transport = importlib.import_module("gz.transport14")
    node, throttle, publishers = transport.Node(), transport.SubscribeOptions(), {}
    throttle.msgs_per_sec = MOST_PER_SECOND
    for number, (way, topic, kind) in enumerate(map(str.split, topics)):
        if way == "out":
            node.subscribe_raw(topic, partial(send, output, number), kind, throttle)
        else:
            publishers[number] = node.advertise(topic, message_class(kind)), kind
    for number, content in received(sys.stdin.buffer):
        publisher, kind = publishers[number]
        publisher.publish_raw(content, kind)
    os._exit(0)  # the transport's threads would call into a Python that is shutting down


if __name__ == "__main__":
    relay(sys.argv[1:])
