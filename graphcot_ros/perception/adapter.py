"""A trained correction to the embeddings of some captions.

It leaves the pictures' embeddings alone, so taught objects and memory hold with it and without.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.meaning import EmbedText

FORMAT_VERSION = 1
FILE = "adapter.safetensors"


def adapter_file(model: str, captions: Sequence[str], shifts: Array) -> bytes:
    notes = {
        "version": str(FORMAT_VERSION),
        "model": Path(model).name,
        "captions": json.dumps(captions),
    }
    return bytes(safetensors.numpy.save({"shifts": shifts.astype(np.float32)}, notes))


def adapted(embed_text: EmbedText, folder: str, model: str) -> EmbedText:
    if not folder:
        return embed_text
    path = Path(folder).expanduser() / FILE
    try:
        with safe_open(path, "numpy") as file:
            notes, values = file.metadata(), file.get_tensor("shifts")
        if notes["version"] != str(FORMAT_VERSION):
            raise BadInputError(
                f"The adapter {path} has version {notes['version']}: upgrade graphcot_ros."
            )
        if notes["model"] != Path(model).name:
            raise BadInputError(
                f"The adapter {path} is for the model {notes['model']}, and not {model}."
            )
        shifts = dict(zip(json.loads(notes["captions"]), np.asarray_chkfinite(values), strict=True))
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise BadInputError(f"Cannot read the adapter {path} ({error}).") from None

    def embed(texts: Sequence[str]) -> Array:
        pairs = zip(embed_text(texts), texts, strict=True)
        moved = np.array([each + shifts.get(text.lower(), 0) for each, text in pairs])
        return np.asarray(moved / np.linalg.norm(moved, axis=1, keepdims=True))

    return embed
