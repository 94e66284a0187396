"""Declare a setting once (type, default, bounds, meaning) and check values against it."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from graphcot_ros.core.errors import BadInputError

_BOOLEANS = {"true": True, "false": False}


def setting[T](
    default: T,
    meaning: str,
    bounds: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> T:
    """A dataclass field whose type is that of its default."""
    metadata = {"meaning": meaning, "bounds": bounds, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


def require_known(name: str, known: Iterable[str], what: str) -> None:
    known = list(known)
    if name not in known:
        close = difflib.get_close_matches(str(name), known, n=1)
        fix = f"did you mean '{close[0]}'?" if close else f"use one of {', '.join(known)}."
        raise BadInputError(f"Unknown {what} '{name}': {fix}")


def build_settings[T](kind: type[T], values: Mapping[str, Any], what: str) -> T:
    """An instance of the dataclass `kind`, from values that may be given as text."""
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for name in values:
        require_known(name, fields, what)
    return kind(**{name: _checked(fields[name], value, what) for name, value in values.items()})


def _checked(field: dataclasses.Field[Any], value: Any, what: str) -> Any:
    kind: Any = type(field.default)
    bounds, choices = field.metadata["bounds"], field.metadata["choices"]
    try:
        parsed = _BOOLEANS[str(value).lower()] if kind is bool else kind(str(value))
        valid = value is not None and (not choices or parsed in choices)
        valid = valid and (not bounds or bounds[0] <= parsed <= bounds[1])
    except (KeyError, ValueError):
        valid = False
    if not valid:
        raise BadInputError(f"The {what} '{field.name}' cannot be '{value}': use {allowed(field)}.")
    return parsed


def explanation(field: dataclasses.Field[Any]) -> str:
    return f"{field.metadata['meaning']} Takes {allowed(field)}."


def allowed(field: dataclasses.Field[Any]) -> str:
    """The values a setting takes, in words."""
    if field.metadata["choices"]:
        return " or ".join(field.metadata["choices"])
    if bounds := field.metadata["bounds"]:
        number = "a whole number" if isinstance(field.default, int) else "a number"
        return f"{number} from {bounds[0]} to {bounds[1]}"
    return "true or false" if isinstance(field.default, bool) else "text"
