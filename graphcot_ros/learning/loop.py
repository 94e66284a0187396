"""The one training loop: progress, a loss plot, resuming after a kill, and torchrun."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import distributed

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.networks import fastest_device
from graphcot_ros.core.resources import write_atomically
from graphcot_ros.learning.plot import loss_plot
from graphcot_ros.policy.learned.card import read_tensors, set_weights, trained_weights
from graphcot_ros.policy.learned.network import Batch, Learner

REPORT_S = 15.0  # between lines of progress, and checkpoints
WARM_UP_SHARE = 0.04
Draw = Callable[[np.random.Generator, int], Batch]  # that many examples


@dataclass(frozen=True)
class Run:
    """One `graphcot train`."""

    folder: Path
    seed: int = 0
    say: Callable[[str], None] = print

    def write(self, name: str, content: bytes) -> None:
        try:
            if is_chief():
                write_atomically(self.folder / name, content, private=False)
        except OSError as error:
            raise GraphCotError(f"Cannot write to {self.folder} ({error.strerror}).") from None

    def save(self, name: str, network: torch.nn.Module) -> None:
        weights = {key: it.half().cpu() for key, it in trained_weights(network).items()}
        self.write(name, safetensors.torch.save(weights))


def is_chief() -> bool:
    return not distributed.is_initialized() or distributed.get_rank() == 0


@contextlib.contextmanager
def joined_workers() -> Iterator[None]:
    """Those that torchrun has started, if it has."""
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


class Optimizer:
    def __init__(self, learner: Learner) -> None:
        self._device, self._dtype = fastest_device()
        self._learner = learner.to(self._device)
        self.parameters = [each for each in learner.parameters() if each.requires_grad]
        self.adam = torch.optim.AdamW(self.parameters, betas=(0.9, 0.98), fused=True)

    def step(self, batch: Batch, rate: float, seed: int, shared: bool = False) -> float:
        """Workers that have `shared` the batch each take a part, and all make the same step."""
        batch = self._learner.varied(batch, torch.Generator().manual_seed(seed))
        rank, count = (distributed.get_rank(), distributed.get_world_size()) if shared else (0, 1)
        part = {name: it[rank::count].to(self._device) for name, it in batch.items()}
        self.adam.zero_grad()
        with torch.autocast(self._device, self._dtype, self._dtype != torch.float32):
            loss = self._learner(part)
        loss = loss * len(next(iter(part.values()))) / len(next(iter(batch.values())))
        loss.backward()
        for each in self.parameters:
            each.grad = torch.zeros_like(each) if each.grad is None else each.grad
        if shared:
            for summed in (loss := loss.detach(), *(each.grad for each in self.parameters)):
                distributed.all_reduce(summed)
        if not loss.isfinite():
            raise GraphCotError("The loss is no longer a number: check the data, or lower --rate.")
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        return float(loss.detach())


def fit(
    run: Run, name: str, learner: Learner, draw: Draw, steps: int, batch: int, rate: float
) -> float:
    """Returns the seconds that it took, in all sittings. A step depends on its number alone."""
    optimizer, path = Optimizer(learner), run.folder / f"{name}.resume"
    losses, spent = _resume(path, learner, optimizer) if path.exists() else ([], 0.0)
    if losses:
        run.say(f"{name}: resuming after step {len(losses)}")
    began = reported = time.monotonic()
    first = len(losses)
    learner.train()
    for step in range(first, steps):
        share = (step + 0.5) / steps
        eased = min(share / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * share)) / 2
        random = np.random.default_rng([run.seed, step])
        seed, shared = int(random.integers(2**31)), distributed.is_initialized()
        losses.append(optimizer.step(draw(random, batch), rate * eased, seed, shared))
        if (now := time.monotonic()) - reported > REPORT_S or step == steps - 1:
            reported, left = now, (now - began) / (step + 1 - first) * (steps - step - 1)
            recent = np.mean(losses[-max(steps // 50, 1) :])
            run.say(f"{name}: step {step + 1} of {steps}, loss {recent:.4g}, {left:.0f} s left")
            run.write(path.name, _snapshot(learner, optimizer, losses, spent + now - began))
            run.write(f"{name}_loss.png", loss_plot(name, losses))
    learner.eval()
    return spent + time.monotonic() - began


def _snapshot(learner: Learner, optimizer: Optimizer, losses: list[float], spent: float) -> bytes:
    tensors = {f"weights/{name}": it for name, it in trained_weights(learner).items()}
    for number, state in optimizer.adam.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": it for name, it in state.items()}
    tensors |= {"run/losses": torch.tensor(losses), "run/seconds": torch.tensor(spent)}
    return bytes(
        safetensors.torch.save({name: it.cpu().contiguous() for name, it in tensors.items()})
    )


def _resume(path: Path, learner: Learner, optimizer: Optimizer) -> tuple[list[float], float]:
    groups: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in read_tensors(path).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor
    set_weights(learner, groups.pop("weights", {}), path)
    run, state = groups.pop("run"), {int(number): it for number, it in groups.items()}
    optimizer.adam.load_state_dict(optimizer.adam.state_dict() | {"state": state})
    return run["losses"].tolist(), float(run["seconds"])
