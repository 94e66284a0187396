"""The first stage of training: an adapter, from randomised scenes and photos of your objects."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.learning.loop import Run, fit
from graphcot_ros.learning.miming import glance
from graphcot_ros.perception.adapter import FILE, adapter_file
from graphcot_ros.perception.models import Models
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.policy.learned.encoders import square
from graphcot_ros.policy.learned.network import Batch, Learner
from graphcot_ros.scene.meaning import CAPTIONS, SHARPNESS, UNKNOWN_COSINE
from graphcot_ros.scene.vocabulary import language_of, load_vocabulary
from graphcot_ros.sim import textures

STEPS, RATE, BATCH = 300, 1e-4, 128
VIEWS = 24  # that are made of each of the user's objects
JUDGED_ONE_IN = 4
RESTRAINT = 3.0  # on the size of a correction, so that what was never shown keeps its name
NOTHING = ""
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


def read_photos(folder: Path) -> dict[str, list[Array]]:
    """RGBA, by the name of the folder that each is in."""
    photos: dict[str, list[Array]] = {}
    for path in sorted(folder.glob("*/*")):
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith("."):
            try:
                with Image.open(path) as image:
                    photo = ImageOps.contain(
                        ImageOps.exif_transpose(image).convert("RGBA"), (200, 200)
                    )
            except (OSError, Image.DecompressionBombError) as error:
                raise BadInputError(f"Cannot read the photo {path} ({error}).") from None
            name = " ".join(path.parent.name.lower().replace("_", " ").split())
            photos.setdefault(name, []).append(np.asarray(photo))
    if not photos:
        raise BadInputError(
            f"{folder} has no photos: put those of each object in a folder of its name."
        )
    return photos


def staged(photo: Array, random: np.random.Generator) -> Array:
    """On another table, turned, in other light, and as coarse as a camera sees it."""
    size = textures.SIZE
    table = textures.wood(random.uniform(90, 220) * random.uniform((1, 0.8, 0.6), 1), random, 0.03)
    middle = np.array(photo.shape[1::-1]) / 2
    warp = cv2.getRotationMatrix2D(
        middle.tolist(), random.uniform(-25, 25), random.uniform(0.9, 1.25)
    )
    warp[:, 2] += size / 2 - middle + random.normal(0, 6, 2)
    layer = cv2.warpAffine(photo, warp, (size, size))
    alpha = layer[..., 3:] / 255
    lit = (
        (layer[..., :3] * alpha + table * (1 - alpha))
        * random.uniform(0.7, 1.15)
        * random.uniform(0.94, 1.06, 3)
    )
    side = int(random.integers(70, 180))
    return square(lit.clip(0, 255).astype(np.uint8), side)


class _Adapter(Learner):
    def __init__(self, captions: Array, owners: Sequence[int], shown: Sequence[int]) -> None:
        """`captions` is (phrases, wordings, D), and `owners` has each phrase's name."""
        super().__init__()
        self.shifts = nn.Parameter(torch.zeros(len(captions), 1, captions.shape[2]))
        self.register_buffer("captions", torch.from_numpy(captions))
        self.register_buffer(
            "members", nn.functional.one_hot(torch.tensor([*owners, max(owners) + 1])).float()
        )
        self.register_buffer("movable", torch.from_numpy(np.isin(owners, shown))[:, None, None])

    @property
    def correction(self) -> Tensor:
        return self.shifts * self.movable

    def chances(self, embeddings: Tensor) -> Tensor:
        unit = nn.functional.normalize
        with torch.autocast(embeddings.device.type, enabled=False):
            texts = unit(unit(self.captions + self.correction, dim=2).mean(1), dim=1)
            cosines = nn.functional.pad(embeddings @ texts.T, (0, 1), value=UNKNOWN_COSINE)
            return (SHARPNESS * cosines).softmax(1) @ self.members

    def forward(self, batch: Batch) -> Tensor:
        right = self.chances(batch["embedding"]).gather(1, batch["name"][:, None])
        return -(right + 1e-12).log().mean() + RESTRAINT * self.shifts.square().sum()


def train_adapter(
    run: Run,
    photos: Mapping[str, list[Array]],
    seeds: range,
    steps: int | None,
    rate: float | None,
    model: str,
) -> dict[str, Any]:
    models, vocabulary = Models(SceneGraphParameters(model=model)), load_vocabulary()
    phrases = [(label, look) for label in vocabulary.objects for look in vocabulary.looks(label)]
    phrases += [(name, name) for name in photos if name not in vocabulary.objects]
    names = [*dict.fromkeys(name for name, _ in phrases), NOTHING]
    captions = [each.format(look) for _, look in phrases for each in CAPTIONS[language_of(look)]]
    crops = [
        *_simulated(models, seeds, run),
        *_photographed(photos, np.random.default_rng([run.seed, 16])),
    ]
    embeddings = torch.from_numpy(
        np.concatenate([models.siglip.embed_images([it]) for it, *_ in crops])
    )
    wanted = torch.tensor([names.index(name) for _, name, _ in crops])
    judged = torch.tensor([held_out for *_, held_out in crops])
    learnt = np.flatnonzero(~judged.numpy())
    texts = models.siglip.embed_text(captions).reshape(len(phrases), len(CAPTIONS["en"]), -1)
    adapter = _Adapter(texts, [names.index(name) for name, _ in phrases], wanted.tolist())

    def accuracy() -> dict[str, float]:
        right = adapter.cpu().chances(embeddings).argmax(1) == wanted
        own = torch.tensor([name in photos for _, name, _ in crops])
        groups = {"simulated": judged & ~own, "yours": judged & own}
        return {
            name: round(float(right[it].float().mean()), 3)
            for name, it in groups.items()
            if it.any()
        }

    def draw(random: np.random.Generator, count: int) -> Batch:
        chosen = random.choice(learnt, count)
        return {"embedding": embeddings[chosen], "name": wanted[chosen]}

    before = accuracy()
    fit(run, "perception", adapter, draw, STEPS if steps is None else steps, BATCH, rate or RATE)
    shifts = adapter.correction.detach().cpu().expand(texts.shape).flatten(0, 1).numpy()
    moved = np.flatnonzero(shifts.any(axis=1))
    run.write(FILE, adapter_file(model, [captions[each].lower() for each in moved], shifts[moved]))
    return {
        "crops": len(learnt),
        "held_out": int(judged.sum()),
        "before": before,
        "after": accuracy(),
    }


def _simulated(models: Models, seeds: range, run: Run) -> Iterator[tuple[Array, str, bool]]:
    """Each crop, its name, and whether it is held out."""
    for number, seed in enumerate(seeds, 1):
        _, objects, jobs = glance(
            resolve_parameters(LaunchArguments(scene="basic", seed=seed)), models
        )
        for known, seen in objects:
            if seen.id in jobs:
                yield jobs[seen.id].crop, known.label, number % JUDGED_ONE_IN == 0
        if number % 20 == 0:
            run.say(f"perception: {number} of {len(seeds)} scenes are seen")


def _photographed(
    photos: Mapping[str, list[Array]], random: np.random.Generator
) -> Iterator[tuple[Array, str, bool]]:
    """Whole photos are held out, so an object needs four to be judged."""
    # Without bare tables, a new name would come to fit whatever has no other.
    for name, taken in {**photos, NOTHING: [np.zeros((8, 8, 4), np.uint8)]}.items():
        for view in range(max(VIEWS, len(taken))):
            number = view % len(taken)
            yield staged(taken[number], random), name, (number + 1) % JUDGED_ONE_IN == 0
