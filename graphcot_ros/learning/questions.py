"""Questions about images, mixed into RT-2's training so that it keeps what it knew."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import msgspec
import numpy as np
import torch
from PIL import Image, ImageOps

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.learning.loop import Draw
from graphcot_ros.policy.learned.network import Batch, Row, stacked
from graphcot_ros.policy.learned.rt2 import ANSWER_TOKENS, PROMPT_TOKENS, Rt2, padded
from graphcot_ros.policy.learned.vision_language import END
from graphcot_ros.sim import textures

DRAWN, JUDGED_ONE_IN, MOST_JUDGED = 160, 4, 40
_ROOM = PROMPT_TOKENS - 8  # for the question itself
Question = tuple[Array, str, str]  # picture, question and answer


class _Line(msgspec.Struct):
    image: str
    question: str
    answer: str | int


def read_questions(path: Path) -> Iterator[Question]:
    number = 0
    try:
        for number, text in enumerate(path.read_text("utf-8-sig").split("\n"), 1):  # noqa: B007
            if text.strip():
                line = msgspec.json.decode(text, type=_Line)
                with Image.open(path.parent / line.image) as image:
                    upright = ImageOps.exif_transpose(image).convert("RGB")
                yield np.asarray(upright), line.question, str(line.answer)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        line_number = f"line {number} of " * bool(number)
        raise BadInputError(f"Cannot use {line_number}the questions {path} ({error}).") from None


def drawn_questions(random: np.random.Generator) -> Iterator[Question]:
    """A digit, a letter or a disc of colour, on a card on a table."""
    for _ in range(DRAWN):
        picture = textures.wood(random.uniform((130, 110, 80), (210, 190, 170)), random, 0.03)
        center, half = random.integers(90, 166, 2), int(random.integers(55, 85))
        cv2.rectangle(picture, (center - half).tolist(), (center + half).tolist(), (245,) * 3, -1)
        kind = str(random.choice(["number", "letter", "color"]))
        if kind == "color":
            answer = str(random.choice(["red", "orange", "yellow", "green", "blue", "purple"]))
            cv2.circle(
                picture,
                center.tolist(),
                half * 2 // 3,
                textures.draw_color(answer, random).tolist(),
                -1,
            )
            yield picture, "What color is the circle?", answer.capitalize()
        else:
            answer = str(random.choice(list("123456789" if kind == "number" else "ABCEFHKMNRSTXY")))
            x, y, span = (each / textures.SIZE for each in (*center.tolist(), half))
            textures.write(picture, answer, (x, y), (span, 1.6 * span), (20,) * 3)
            yield picture, f"What {kind} is on the card?", answer


class Quiz:
    def __init__(self, network: Rt2, path: Path | None, share: float, seed: int) -> None:
        self._vlm, self._share = network.vlm, share
        self._judged: list[tuple[Row, str]] = []
        self._learnt: list[Row] = []
        questions = (
            read_questions(path) if path else drawn_questions(np.random.default_rng([seed, 15]))
        )
        for number, (picture, question, answer) in enumerate(questions, 1):
            if number % JUDGED_ONE_IN == 0 and len(self._judged) < MOST_JUDGED:
                self._judged.append((self._row(picture, question, answer), answer))
            elif share:
                self._learnt.append(self._row(picture, question, answer))
        if share and not self._learnt:
            raise BadInputError(f"There are no questions in {path}.")

    def mixed_with(self, actions: Draw) -> Draw:
        def draw(random: np.random.Generator, count: int) -> Batch:
            asked = int(self._share * count + random.random())
            batch = actions(random, count - asked)
            if not asked:
                return batch
            rows = stacked(
                [self._learnt[i] for i in random.integers(len(self._learnt), size=asked)]
            )
            return {name: torch.cat([it, rows[name]]) for name, it in batch.items()}

        return draw

    def accuracy(self) -> float | None:
        """On questions that it does not learn from: the answer is among the first words."""
        vlm, right = self._vlm, []
        for row, answer in self._judged:
            batch = {name: it.to(vlm.bins.device) for name, it in stacked([row]).items()}
            with torch.inference_mode():
                state = vlm.hidden(
                    batch["pictures"][:, -1], batch["prompt"][batch["prompt"] >= 0][None]
                )
                said = vlm.words(*state, 8 + len(vlm.ids(answer)), vlm.special(END)[0])[0]
            right.append(_plain(answer) in _plain(said))
        return round(float(np.mean(right)), 3) if right else None

    def _row(self, picture: Array, question: str, answer: str) -> Row:
        vlm = self._vlm
        asked, said = vlm.ids(question), [*vlm.ids(f" {answer.rstrip('.')}."), *vlm.special(END)]
        if len(asked) > _ROOM or len(said) > ANSWER_TOKENS:
            raise BadInputError(
                f'"{question}" is too long: a question has up to {_ROOM} tokens, and an answer '
                f"{ANSWER_TOKENS - 2}."
            )
        return {
            "prompt": padded(vlm.asking(asked), PROMPT_TOKENS, left=True),
            "answer": padded(said, ANSWER_TOKENS),
            "pictures": np.array([vlm.picture(picture)] * 2),
        }


def _plain(text: str) -> str:
    return f" {''.join(c if c.isalnum() else ' ' for c in text.lower()).strip()} "
