"""Runs in the Python that has LeRobot, whose torch and NumPy cannot be installed beside ours.

It imports nothing of this package. Each message is 8 bytes of length, and then safetensors.
"""

import os
import sys
from typing import IO, Any

import safetensors.numpy


def send(stream: IO[bytes], arrays: dict[str, Any]) -> None:
    content = safetensors.numpy.save(arrays)
    stream.write(len(content).to_bytes(8, "little") + content)
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any] | None:
    """None once the other side has gone."""
    length = int.from_bytes(stream.read(8), "little")
    content = stream.read(length)
    return dict(safetensors.numpy.load(content)) if length and len(content) == length else None


def serve(folder: str) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever LeRobot prints is no answer
    import torch
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class, make_pre_post_processors

    config = PreTrainedConfig.from_pretrained(folder)
    config.device = "cuda" if torch.cuda.is_available() else "cpu"
    config.pretrained_backbone_weights = None  # a pickle, and the checkpoint has its own
    policy = get_policy_class(config.type).from_pretrained(folder, config=config, strict=True)
    on_device = {"device_processor": {"device": config.device}}
    before, after = make_pre_post_processors(config, folder, preprocessor_overrides=on_device)
    torch.manual_seed(0)
    send(answers, {})
    while (request := receive(sys.stdin.buffer)) is not None:
        batch = {name: torch.from_numpy(it.copy()) for name, it in request.items()}
        batch = before(
            {n: it.movedim(-1, 1) / 255 if it.ndim == 4 else it for n, it in batch.items()}
        )
        # What came as a batch is the last few instants.
        inputs = {n: batch[n][-1:] if config.type == "act" else batch[n][None] for n in request}
        with torch.inference_mode():
            actions = after(policy.predict_action_chunk(inputs)[0])
        send(answers, {"action": actions.float().cpu().contiguous().numpy()})


if __name__ == "__main__":
    serve(sys.argv[1])
