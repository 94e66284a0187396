"""What an instruction asks for, before any of it is tied to the scene."""

from dataclasses import dataclass
from enum import Enum

from graphcot_ros.reasoning.lexicon import Token
from graphcot_ros.scene.graph import USER_FRAME


class Intent(Enum):
    PICK = "pick"
    PLACE = "place"
    HOME = "home"
    ASK = "ask"


@dataclass(frozen=True)
class Description:
    """Which object is meant. With no labels, any kind of object fits."""

    word: str = ""
    labels: frozenset[str] = frozenset()
    taught: str = ""
    is_phrase: bool = False  # `word` is in no list, and only the pictures can say what it names
    bare_noun: str = ""  # within `word`, if that adds a detail to a known noun
    attributes: tuple[Token, ...] = ()
    color: str = ""
    side: str = ""  # "left", "right" or "middle", among the objects that fit
    side_frame: str = USER_FRAME
    relation: str = ""
    anchor: "Description | None" = None
    is_pronoun: bool = False
    is_table: bool = False


TABLE = Description(is_table=True)
IT = Description(is_pronoun=True)


@dataclass(frozen=True)
class Query:
    intent: Intent
    target: Description | None = None
    relation: str = ""  # of the target to the destination, once done
    destination: Description | None = None
    attribute: str = ""  # asked about: a group, or a group and one of its values


PUT_DOWN = Query(Intent.PLACE, IT, "on", TABLE)
