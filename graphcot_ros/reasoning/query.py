"""What an instruction asks for, before any of it is tied to the scene."""

from dataclasses import dataclass
from enum import Enum

from graphcot_ros.scene.graph import USER_FRAME


class Intent(Enum):
    PICK = "pick"
    PLACE = "place"
    HOME = "home"


@dataclass(frozen=True)
class Description:
    """Which object is meant. With no labels, any kind of object fits."""

    word: str = ""
    labels: frozenset[str] = frozenset()
    color: str = ""
    side: str = ""  # "left", "right" or "middle", among the objects that fit
    side_frame: str = USER_FRAME
    relation: str = ""
    anchor: "Description | None" = None
    is_pronoun: bool = False
    is_table: bool = False


TABLE = Description(is_table=True)


@dataclass(frozen=True)
class Query:
    intent: Intent
    target: Description | None = None
    relation: str = ""  # of the target to the destination, once done
    destination: Description | None = None
