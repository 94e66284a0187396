"""The second stage of training: a language model learns to be the interpreter."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import peft
import torch
from torch import Tensor, nn

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.parameters import SIGLIP_MODEL, TASK_SUITES
from graphcot_ros.evaluation.graph_scoring import true_nodes
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.learning.loop import Run, fit, is_chief
from graphcot_ros.perception.siglip import Siglip
from graphcot_ros.policy.learned.network import Batch, Learner
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.dialogue.decision import Decision, Status
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.language.grammar import Grammar
from graphcot_ros.reasoning.language.local import LocalModel
from graphcot_ros.reasoning.language.model import TUNED_MARK, ModelInterpreter, tuned_messages
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Reading
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.relations import compute_edges
from graphcot_ros.sim.layout import USER
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import Truth

FIRST_SEED = 400000
BATCH, RATE, EPOCHS, RANK = 4, 1.5e-3, 1.5, 16
CHAIN_SHARE = 0.1  # of the examples, which teach the chain itself
_SUITES = ("basic", "pick", "relations", *(each for each in TASK_SUITES if each != "disturbed"))
_IGNORED = -100


@dataclass(frozen=True, eq=False)
class Sample:
    text: str
    graph: SceneGraph
    query: str  # JSON
    decision: Decision

    @property
    def chain_messages(self) -> list[dict[str, str]]:
        seen = ", ".join(node.caption for node in self.graph.nodes.values())
        steps = [
            *(f"{step.kind}: {step.text}" for step in self.decision.chain),
            self.decision.reply,
        ]
        return [
            {"role": "system", "content": f"Reason about only these objects: {seen}."},
            {"role": "user", "content": self.text},
            {"role": "assistant", "content": "\n".join(steps)},
        ]


def generated(blank: Conversation) -> Iterator[Sample]:
    """Those that the built-in interpreter gets right, with absent and ambiguous objects too."""
    table = Box(np.array([0.35, 0, -0.02]), np.array([1.2, 1.5, 0.04]))
    for seed in count(FIRST_SEED):
        scene = make_scene(suite := _SUITES[seed // 2 % len(_SUITES)], seed)
        task = suite_task(suite, scene)
        nodes = true_nodes(
            scene, Truth(0.0, [each.pose.tolist() for each in scene.objects], [], [])
        )
        nodes = [replace(node, id=node.id + 1) for node in nodes]
        graph = SceneGraph(
            0.0, {node.id: node for node in nodes}, compute_edges(nodes, USER), table
        )
        reading = blank.grammar.read(task.text, graph)[0]
        decision = _decided(blank, [reading], task.text, graph)
        status = (
            Status.QUESTION if task.answer else Status.PLANNED if task.goals else Status.REFUSED
        )
        meant = {goal.target + 1 for goal in task.goals or () if goal.target is not None}
        if decision.status is status and (task.answer or {*decision.outcome["targets"]} == meant):
            yield Sample(task.text, graph, msgspec.json.encode(reading.query).decode(), decision)


class _Tuned(Learner):
    def __init__(self, model: Any) -> None:
        super().__init__()
        low_rank = peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
        self.model = peft.get_peft_model(model, low_rank)

    def forward(self, batch: Batch) -> Tensor:
        inner, wanted = self.model.get_base_model(), batch["labels"][:, 1:]
        hidden = inner.get_decoder()(batch["tokens"][:, :-1], use_cache=False)[0]
        logits = inner.get_output_embeddings()(hidden[wanted != _IGNORED]).float()
        return (
            nn.functional.cross_entropy(logits, wanted[wanted != _IGNORED], reduction="sum")
            / len(wanted)
            / 50
        )


def train_interpreter(
    run: Run, name: str, samples: int, held_out: int, steps: int | None, rate: float | None
) -> dict[str, Any]:
    local = LocalModel(name, timeout_s=120, sees=False)
    blank = Conversation(Meaning(Siglip(SIGLIP_MODEL).embed_text), Memory(None), Grammar({}), None)
    source = generated(blank)
    learnt = list(islice(source, samples))
    known = {sample.text for sample in learnt}
    judged = list(islice((it for it in source if it.text not in known), held_out))
    statuses = Counter(sample.decision.status.value for sample in learnt)
    run.say(f"language: {len(learnt)} samples, {dict(statuses)}")
    rows = (
        {"instruction": it.text, "query": json.loads(it.query), "chain": it.chain_messages}
        for it in learnt
    )
    run.write(
        "samples.jsonl",
        "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode(),
    )
    before = _judge(blank, ModelInterpreter(local, blank.grammar, trusted=True), judged)
    run.say(f"language: before {before}")

    def draw(random: np.random.Generator, size: int) -> Batch:
        chains, chosen = random.random() < CHAIN_SHARE, random.integers(len(learnt), size=size)
        talks = [
            it.chain_messages
            if chains
            else [*tuned_messages(it.text), {"role": "assistant", "content": it.query}]
            for it in (learnt[each] for each in chosen)
        ]
        return _tokenized(local.tokenizer, talks)

    torch.manual_seed(run.seed)
    tuned = _Tuned(local.model)
    steps = round(EPOCHS * samples / BATCH) if steps is None else steps
    fit(run, "language", tuned, draw, steps, BATCH, rate or RATE)
    local.model = tuned.model.merge_and_unload()
    if not is_chief():
        return {}
    with tempfile.TemporaryDirectory(dir=run.folder) as scratch:
        for part in (local.model, local.tokenizer):
            part.save_pretrained(scratch)
        for path in Path(scratch).iterdir():
            path.replace(run.folder / path.name)
    run.write(TUNED_MARK, json.dumps({"version": 1, "base": name}).encode())
    after = _judge(blank, ModelInterpreter(local, blank.grammar, trusted=True, tuned=True), judged)
    return {"samples": dict(statuses), "held_out": len(judged), "before": before, "after": after}


def _decided(
    blank: Conversation, readings: Sequence[Reading], text: str, graph: SceneGraph
) -> Decision:
    return replace(blank).decide(readings, Voice.answering(text), graph, None)


def _judge(
    blank: Conversation, interpreter: ModelInterpreter, samples: Sequence[Sample]
) -> dict[str, int]:
    counts = {"right": 0, "wrong_action": 0, "other": 0}
    for sample in samples:
        try:
            found = _decided(
                blank, interpreter.read(sample.text, sample.graph), sample.text, sample.graph
            )
        except GraphCotError:
            counts["other"] += 1
            continue
        right = all(
            found.outcome[key] == sample.decision.outcome[key]
            for key in ("status", "goals", "candidates")
        )
        counts["right" if right else "wrong_action" if found.goals else "other"] += 1
    return counts


def _tokenized(tokenizer: Any, talks: Sequence[list[dict[str, str]]]) -> Batch:
    """Only the last message of each is learnt."""
    tokens, labels = [], []
    for talk in talks:
        asked, whole = (
            tokenizer.apply_chat_template(
                it, add_generation_prompt=it is not talk, return_dict=True
            )["input_ids"]
            for it in (talk[:-1], talk)
        )
        tokens.append(torch.tensor(whole))
        labels.append(torch.tensor([_IGNORED] * len(asked) + whole[len(asked) :]))
    pad = nn.utils.rnn.pad_sequence
    return {"tokens": pad(tokens, True), "labels": pad(labels, True, _IGNORED)}
