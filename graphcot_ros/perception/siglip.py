"""SigLIP 2's embeddings of pictures and of words, all of unit length."""

import hashlib
import io
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import fastest_device, loading
from graphcot_ros.core.resources import cache_directory, write_atomically

_TEXT_LENGTH = 64  # SigLIP was trained with padding to this length, and needs it
_WORTH_KEEPING = 32  # texts in one request: a vocabulary, and not what a user said


class Siglip:
    def __init__(self, model: str) -> None:
        with loading(model, "model", "siglip") as self._folder:
            # The weights are memory-mapped, so the text tower costs nothing until it is used.
            self._model: Any = transformers.SiglipModel.from_pretrained(self._folder)
        self._device, self._dtype = fastest_device()
        self._side = int(self._model.config.vision_config.image_size)

    def embed_images(self, crops: Sequence[Array]) -> Array:
        """(N, D) for square RGB pictures."""
        size = (self._side, self._side)
        images = [
            cv2.resize(
                crop, size, interpolation=cv2.INTER_AREA if len(crop) > size[0] else cv2.INTER_CUBIC
            )
            for crop in crops
        ]
        pixels = torch.from_numpy(np.array(images)).permute(0, 3, 1, 2) / 127.5 - 1
        vision = self._vision
        with torch.inference_mode():
            return _unit(vision(pixel_values=pixels.to(self._device, self._dtype)).pooler_output)

    def embed_text(self, texts: Sequence[str]) -> Array:
        """(N, D). A long list takes seconds, so its result is kept on disk."""
        if len(texts) < _WORTH_KEEPING:
            return self._encode(texts)
        weights = (self._folder / "model.safetensors").resolve()
        key = hashlib.sha256(repr((weights, weights.stat().st_mtime, list(texts))).encode())
        path = cache_directory() / "captions" / f"{key.hexdigest()[:24]}.npy"
        if not path.is_file():
            np.save(content := io.BytesIO(), self._encode(texts))
            write_atomically(path, content.getvalue())
        return np.asarray(np.load(path))

    @cached_property
    def _vision(self) -> Any:
        return self._model.vision_model.to(self._device, self._dtype)

    @cached_property
    def _tokenizer(self) -> Any:
        with loading(str(self._folder), "model", "siglip"):
            return transformers.PreTrainedTokenizerFast.from_pretrained(self._folder)

    def _encode(self, texts: Sequence[str]) -> Array:
        tokens = self._tokenizer(
            [text.lower() for text in texts],
            padding="max_length",
            max_length=_TEXT_LENGTH,
            truncation=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            batches = tokens["input_ids"].split(_WORTH_KEEPING)
            return _unit(
                torch.cat([self._model.text_model(input_ids=b).pooler_output for b in batches])
            )


def _unit(embeddings: torch.Tensor) -> Array:
    return np.asarray(torch.nn.functional.normalize(embeddings.float(), dim=-1).cpu().numpy())
