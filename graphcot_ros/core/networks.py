"""What the neural networks share: how they are loaded, and where they run."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import torch
import transformers

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.model_files import model_folder


@contextlib.contextmanager
def loading(model: str, parameter: str, kind: str | tuple[str, ...]) -> Iterator[Path]:
    """Gives the model's folder, and turns a failure to load from it into one sentence."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = model_folder(model, parameter)
    try:
        found = transformers.PretrainedConfig.get_config_dict(folder)[0].get("model_type", "")
        if not found.startswith(kind):
            raise ValueError(f"it is '{found}'")
        yield folder
    except Exception as error:  # each part of a damaged model fails in its own way
        cause = str(error).strip().partition("\n")[0][:100]
        raise BadInputError(
            f"The model in {folder} does not load as '{kind}' ({cause}): "
            f"delete the folder to download it again, or set '{parameter}' to another."
        ) from None


def fastest_device() -> tuple[str, torch.dtype]:
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    # bfloat16 is three times faster where the CPU has it, and far slower where it does not.
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if native else torch.float32


def imagenet_input(image: Array) -> torch.Tensor:
    """(1, 3, H, W) from an RGB image, normalised as SAM and Grounding DINO expect."""
    normalised = (image - (123.7, 116.3, 103.5)) / (58.4, 57.1, 57.4)
    return torch.from_numpy(normalised).float().permute(2, 0, 1)[None]
