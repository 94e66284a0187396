"""Finds a pretrained model on disk, downloading it once."""

from pathlib import Path

from huggingface_hub import snapshot_download

from graphcot_ros.core.errors import BadInputError

_NEEDED = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def model_folder(model: str) -> Path:
    """`model` is a folder or a Hugging Face name. Once cached, it needs no network."""
    folder = Path(model).expanduser()
    if not folder.is_dir() and not folder.is_absolute():
        folder = _cached(model) or _download(model)
    missing = [name for name in _NEEDED if not (folder / name).is_file()]
    if missing:
        raise BadInputError(
            f"The model folder {folder} lacks {missing[0]}: "
            "set model:= to a SigLIP 2 folder or Hugging Face name."
        )
    return folder


def _cached(model: str) -> Path | None:
    try:
        folder = Path(snapshot_download(model, allow_patterns=list(_NEEDED), local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if all((folder / name).is_file() for name in _NEEDED) else None


def _download(model: str) -> Path:
    try:
        return Path(snapshot_download(model, allow_patterns=list(_NEEDED)))
    except Exception as error:  # the hub client lets its HTTP library's errors through
        raise BadInputError(
            f"The model '{model}' is not on this machine and cannot be downloaded "
            f"({type(error).__name__}): check the name and the network, or set model:= to a folder."
        ) from None
