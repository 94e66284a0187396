"""Finds a pretrained model on disk, downloading it once."""

from pathlib import Path

from huggingface_hub import snapshot_download

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import SceneGraphParameters

_PATTERNS = ["*.json", "*.txt", "model.safetensors"]
_NEEDED = ("config.json", "preprocessor_config.json", "model.safetensors")


def fetch_models(parameters: SceneGraphParameters) -> None:
    """Ahead of the nodes, where a download's progress or failure can be seen."""
    for parameter in ("model", "mask_model", "detector_model"):
        if parameter != "detector_model" or parameters.detector_model:
            model_folder(getattr(parameters, parameter), parameter)


def model_folder(model: str, parameter: str) -> Path:
    """`model` is a folder or a Hugging Face name. Once cached, it needs no network."""
    folder = Path(model).expanduser()
    if not folder.is_dir() and not folder.is_absolute():
        folder = _cached(model) or _download(model, parameter)
    missing = [name for name in _NEEDED if not (folder / name).is_file()]
    if missing:
        raise BadInputError(
            f"The model folder {folder} lacks {missing[0]}: "
            f"set '{parameter}' to a whole model's folder or Hugging Face name."
        )
    return folder


def is_here(model: str) -> bool:
    return Path(model).expanduser().is_dir() or bool(_cached(model))


def _cached(model: str) -> Path | None:
    try:
        folder = Path(snapshot_download(model, allow_patterns=_PATTERNS, local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if all((folder / name).is_file() for name in _NEEDED) else None


def _download(model: str, parameter: str) -> Path:
    try:
        return Path(snapshot_download(model, allow_patterns=_PATTERNS))
    except Exception as error:  # the hub client lets its HTTP library's errors through
        raise BadInputError(
            f"The model '{model}' is not on this machine and cannot be downloaded "
            f"({type(error).__name__}): check the name and the network, or set '{parameter}' to "
            "a folder."
        ) from None
