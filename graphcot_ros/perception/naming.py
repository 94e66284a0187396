"""Names an object's picture with SigLIP 2."""

import hashlib
import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.resources import cache_directory, write_atomically
from graphcot_ros.perception.model_files import model_folder
from graphcot_ros.scene.vocabulary import load_vocabulary

CAPTIONS = ("a photo of a {}.", "a {} on a table.")
WEAKEST_SCORE = 0.01
_TEXT_LENGTH = 64  # SigLIP was trained with padding to this length, and needs it


class Namer:
    def __init__(self, model: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = model_folder(model)
        try:
            # The weights are memory-mapped, so the text tower costs nothing until it is used.
            siglip = transformers.SiglipModel.from_pretrained(folder)
        except Exception as error:  # each part of a damaged model fails in its own way
            raise BadInputError(
                f"The model in {folder} does not load as SigLIP 2 ({type(error).__name__}): "
                "delete the folder to download it again, or set model:= to another."
            ) from None
        vocabulary = load_vocabulary()
        looks = [(label, look) for label in vocabulary.objects for look in vocabulary.looks(label)]
        self._labels = np.array([label for label, _ in looks])
        self._captions = _caption_embeddings(siglip, folder, [look for _, look in looks])
        self._scale = float(siglip.logit_scale.detach().exp())
        self._device, self._dtype = _fastest_device()
        self._vision: Any = siglip.vision_model
        self._vision.to(self._device, self._dtype)
        self._side = int(self._vision.config.image_size)

    def name(self, crop: Array) -> dict[str, float]:
        """The probability of each label for a square RGB picture."""
        image = cv2.resize(crop, (self._side, self._side), interpolation=cv2.INTER_CUBIC)
        pixels = torch.from_numpy(image).permute(2, 0, 1)[None] / 127.5 - 1
        with torch.inference_mode():
            output = self._vision(pixel_values=pixels.to(self._device, self._dtype))
        embedding = _unit(output.pooler_output[0].float().cpu().numpy())
        logits = self._scale * self._captions @ embedding
        weights = np.exp(logits - logits.max())
        scores = {
            str(label): float(weights[self._labels == label].sum() / weights.sum())
            for label in dict.fromkeys(self._labels)
        }
        return {label: score for label, score in scores.items() if score >= WEAKEST_SCORE}


def _fastest_device() -> tuple[str, torch.dtype]:
    if torch.cuda.is_available():
        return "cuda", torch.float16
    # bfloat16 is three times faster where the CPU has it, and far slower where it does not.
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if native else torch.float32


def _caption_embeddings(siglip: Any, folder: Path, looks: list[str]) -> Array:
    """(looks, D). They take seconds to compute, so they are kept on disk."""
    texts = [caption.format(look) for look in looks for caption in CAPTIONS]
    weights = (folder / "model.safetensors").resolve()
    key = hashlib.sha256(repr((str(weights), weights.stat().st_mtime, texts)).encode()).hexdigest()
    path = cache_directory() / "captions" / f"{key[:24]}.npy"
    if not path.is_file():
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        tokens = tokenizer(
            texts, padding="max_length", max_length=_TEXT_LENGTH, return_tensors="pt"
        )
        with torch.inference_mode():
            embeddings = siglip.text_model(input_ids=tokens["input_ids"]).pooler_output.numpy()
        content = io.BytesIO()
        np.save(content, _unit(_unit(embeddings).reshape(len(looks), len(CAPTIONS), -1).mean(1)))
        write_atomically(path, content.getvalue())
    return np.asarray(np.load(path))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
