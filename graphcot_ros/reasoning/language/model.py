"""The interpreter that asks a language model, and trusts only what it can check."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import msgspec

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.reasoning.language.grammar import Grammar
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import MOTIONS, Query, Reading
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.vocabulary import load_vocabulary, read_config

MOST_PICTURES = 12
MOST_TOKENS = 400
TUNED_MARK = "graphcot.json"  # in a model's folder
Message = dict[str, Any]  # as OpenAI's chat API has it; pictures are data URLs
Pictures = Callable[[], Mapping[int, bytes]]  # a JPEG of each node


class Completer(Protocol):
    def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        """JSON that follows the schema. Raises GraphCotError, with what went wrong."""


@dataclass
class ModelInterpreter:
    completer: Completer
    grammar: Grammar
    pictures: Pictures | None = None
    trusted: bool = False
    tuned: bool = False  # by `graphcot train language`, so it needs no examples
    is_answering: bool = False  # its last answer came in time, and made sense

    @staticmethod
    def of(
        parameters: PlannerParameters, grammar: Grammar, pictures: Pictures | None
    ) -> "ModelInterpreter":
        completer: Completer
        name, timeout = parameters.language_model, parameters.language_timeout_s
        if parameters.language_url:
            from graphcot_ros.reasoning.language.served import ServedModel

            completer = ServedModel(parameters.language_url, name, timeout)
        else:
            from graphcot_ros.reasoning.language.local import LocalModel  # needs torch

            completer = LocalModel(name, timeout, parameters.language_sees)
        shown = pictures if parameters.language_sees else None
        tuned = Path(name, TUNED_MARK).is_file()
        return ModelInterpreter(completer, grammar, shown, parameters.language_trusted, tuned)

    def read(self, text: str, graph: SceneGraph) -> list[Reading]:
        try:
            answer = self.completer.complete(self._messages(text, graph), schema())
            query = msgspec.json.decode(answer, type=Query)
            self._check(query, graph)
        except Exception as error:  # a model's libraries fail in their own ways, as out of memory
            self.is_answering = False
            garbled = isinstance(error, msgspec.DecodeError | RecursionError)
            cause = f"gave no valid query ({error})" if garbled else f"raised {error!r}"
            cause = str(error) if isinstance(error, GraphCotError) else cause
            raise GraphCotError(Voice.answering(text)("model_failed", cause=cause)) from None
        self.is_answering = True
        return [Reading(query, guessed=not self.trusted)]

    def _messages(self, text: str, graph: SceneGraph) -> list[Message]:
        if self.tuned:
            return tuned_messages(text)
        prompt = read_config("language/prompt.yaml")
        skills = "".join(
            f' Intent "custom" with word "{name}": {", ".join(words)}.'
            for name, words in self.grammar.skills.items()
        )
        messages = [{"role": "system", "content": prompt["system"] + skills}]
        for example in prompt["examples"]:
            # The built-in interpreter writes the examples' answers, so they follow the schema.
            answer = msgspec.json.encode(self.grammar.read(example, graph)[0].query).decode()
            messages += [
                {"role": "user", "content": example},
                {"role": "assistant", "content": answer},
            ]
        shown = {
            i: jpeg
            for i, jpeg in (self.pictures() if self.pictures else {}).items()
            if i in graph.nodes
        }
        parts: list[dict[str, Any]] = []
        for node, jpeg in list(shown.items())[:MOST_PICTURES]:
            url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            parts += [
                {"type": "text", "text": f"Object {node}:"},
                {"type": "image_url", "image_url": {"url": url}},
            ]
        content = [*parts, {"type": "text", "text": text}] if parts else text
        return [*messages, {"role": "user", "content": content}]

    def _check(self, query: Query, graph: SceneGraph) -> None:
        """The schema admits things that make no sense."""
        vocabulary = load_vocabulary()
        attributes = {
            f"{group} {value}"
            for group, values in vocabulary.attributes.items()
            for value in values
        }
        for command in query.commands:
            aimless = command.intent not in (
                "home",
                "follow",
                "put_down",
                "let_go",
                "pour",
                "custom",
            )
            if (
                command.intent in (*MOTIONS, "forbid", "allow", "remember", "mention")
                and aimless
                and not command.targets
            ):
                raise GraphCotError(f'gave "{command.intent}" without an object')
            if (
                command.intent == "custom" and command.word not in self.grammar.skills
            ) or command.relation == "between":
                raise GraphCotError("named a skill that does not exist")
            if command.intent == "forbid" and command.word not in ("", "place", "deliver"):
                raise GraphCotError("forbade a skill that does not exist")
            for part in command.parts():
                if not graph.nodes.keys() >= set(part.ids) or not attributes >= set(
                    part.attributes
                ):
                    raise GraphCotError("named an object or attribute that does not exist")
                if any(
                    not each.anchors and each.kind not in ("side", "rank", "alone")
                    for each in part.constraints
                ):
                    raise GraphCotError("gave a relation to nothing")


def tuned_messages(text: str) -> list[Message]:
    return [{"role": "system", "content": "Write the query."}, {"role": "user", "content": text}]


@cache
def schema() -> dict[str, Any]:
    """Of `Query`, with the root spelt out and without prose, as every server accepts it."""
    whole = msgspec.json.schema(Query)
    text = json.dumps({**whole["$defs"].pop("Query"), "$defs": whole["$defs"]})
    ornaments = ("title", "description", "default")
    return dict(
        json.loads(
            text, object_hook=lambda entry: {k: v for k, v in entry.items() if k not in ornaments}
        )
    )
