"""LeRobot's side of `benchmarks.policies`. Run it with the Python that has LeRobot.

`train DATASET SECONDS OUT` trains the default ACT for that long. `save DATASET KIND OUT` writes an
untrained policy, and `time DATASET` gives the seconds for one chunk of each default policy.
"""

import itertools
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import hf_hub_download
from lerobot.datasets.dataset_metadata import LeRobotDatasetMetadata
from lerobot.datasets.factory import resolve_delta_timestamps
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.policies.factory import make_policy, make_policy_config, make_pre_post_processors

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH, LOADERS = 8, 2  # the batch is LeRobot's default
# torchvision's ImageNet weights are a pickle; these are for the same network.
RESNET = "timm/resnet18.a1_in1k"


def opened(folder: str, kind: str, **changes: Any) -> tuple[Any, Any, Any, Any]:
    """The dataset, the policy, and what comes before and after it."""
    meta = LeRobotDatasetMetadata("local/graphcot", folder)
    config = make_policy_config(kind, device=DEVICE, pretrained_backbone_weights=None, **changes)
    stamps = resolve_delta_timestamps(config, meta)
    data = LeRobotDataset("local/graphcot", folder, delta_timestamps=stamps, video_backend="pyav")
    policy = make_policy(config, ds_meta=meta)
    return data, policy, *make_pre_post_processors(config, dataset_stats=meta.stats)


def train(folder: str, seconds: str, out: str) -> dict[str, float]:
    data, policy, before, after = opened(folder, "act")
    weights = safetensors.torch.load_file(hf_hub_download(RESNET, "model.safetensors"))
    policy.model.backbone.load_state_dict(weights, strict=False)
    optimizer = policy.config.get_optimizer_preset().build(policy.get_optim_params())
    loader = torch.utils.data.DataLoader(data, BATCH, shuffle=True, num_workers=LOADERS)
    losses, began = [], 0.0
    policy.train()
    for batch in itertools.chain.from_iterable(itertools.repeat(loader)):
        began = began or time.monotonic()
        loss = policy(before(batch))[0]
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), 10.0)
        optimizer.step()
        losses.append(loss.item())
        if time.monotonic() - began > float(seconds):
            break
    for part in (policy, before, after):
        part.save_pretrained(Path(out))
    return {"steps": len(losses), "loss": statistics.mean(losses[-20:])}


def save(folder: str, kind: str, out: str) -> dict[str, Any]:
    small = {"down_dims": (64, 128), "num_inference_steps": 2} if kind == "diffusion" else {}
    data, *parts = opened(folder, kind, **small)
    for part in parts:
        part.save_pretrained(Path(out))
    sample = data[len(data) - 1]
    return {
        "frames": len(data),
        "task": sample["task"],
        "state": sample["observation.state"].tolist(),
    }


def chunk_times(folder: str) -> dict[str, float]:
    times = {}
    for name, kind, changes, count in (
        ("act", "act", {}, 10),
        ("diffusion", "diffusion", {}, 1),
        (
            "diffusion_10_steps",
            "diffusion",
            {"noise_scheduler_type": "DDIM", "num_inference_steps": 10},
            1,
        ),
    ):
        data, policy, before, _ = opened(folder, kind, **changes)
        batch = before(torch.utils.data.default_collate([data[20]]))
        batch = {key: batch[key] for key in policy.config.input_features}
        taken = []
        for _ in range(count):
            began = time.perf_counter()
            with torch.inference_mode():
                policy.eval().predict_action_chunk(batch).cpu()
            taken.append(time.perf_counter() - began)
        times[name] = statistics.median(taken)
    return times


if __name__ == "__main__":
    jobs: dict[str, Any] = {"train": train, "save": save, "time": chunk_times}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
