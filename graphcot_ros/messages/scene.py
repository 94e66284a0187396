"""The scene graph and the reasoning about it."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np

from graphcot_ros.core.geometry import yaw_of
from graphcot_ros.core.obstacles import Obstacles
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import (
    header_message,
    pose_message,
    pose_of,
    seconds_of,
    time_message,
    xyz,
)
from graphcot_ros.messages.motion import obstacles_message, obstacles_of, plain_of
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.phrases import cause_of
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity, Edge, Grasp, Handle, Lesson, Node, SceneGraph


def graph_message(graph: SceneGraph, base_frame: str) -> Any:
    return new(
        "SceneGraph",
        header=header_message(graph.stamp, base_frame),
        nodes=[node_message(node) for node in graph.nodes.values()],
        edges=[_edge_message(edge) for edge in graph.edges],
        surface=_box_message(graph.surface),
        user_position=graph.user_position.astype(float),
        complete=graph.complete,
        taught_names=list(graph.taught_names),
        model=graph.model,
        pointing=[] if graph.pointing is None else graph.pointing.ravel().tolist(),
        spout=[] if graph.spout is None else [pose_message(graph.spout)],
        obstacles=obstacles_message(graph.obstacles),
    )


def graph_of(message: Any) -> SceneGraph:
    return SceneGraph(
        seconds_of(message.header.stamp),
        {node.id: node_of(node) for node in message.nodes},
        tuple(map(_edge_of, message.edges)),
        _box_of(message.surface),
        np.array(message.user_position),
        message.complete,
        tuple(message.taught_names),
        message.model,
        np.reshape(message.pointing, (2, 3)) if len(message.pointing) == 6 else None,
        pose_of(message.spout[0]) if message.spout else None,
        obstacles_of(message.obstacles) or Obstacles(),
    )


def step_message(step: ReasoningStep) -> Any:
    edge = [_edge_message(step.edge)] if step.edge else []
    return new(
        "ReasoningStep",
        task_id=step.task_id,
        kind=step.kind,
        text=step.text,
        node_ids=step.node_ids,
        edge=edge,
        cause=cause_of(step.text),
    )


def step_of(message: Any) -> ReasoningStep:
    edge = _edge_of(message.edge[0]) if message.edge else None
    return ReasoningStep(
        message.kind, message.text, tuple(message.node_ids.tolist()), edge, message.task_id
    )


def node_message(node: Node) -> Any:
    return new(
        "SceneNode",
        id=node.id,
        label=node.label,
        confidence=node.confidence,
        color=node.color,
        label_scores=_score_messages(node.label_scores),
        color_shares=_score_messages(node.color_shares),
        box=_box_message(node.box),
        cavity=[_box_message(node.cavity.box)] if node.cavity else [],
        cavity_is_round=bool(node.cavity and node.cavity.round),
        grasps=[_grasp_message(grasp) for grasp in node.grasps],
        hemmed_in=node.hemmed_in,
        outer_box=[_box_message(node.outer_box)] if node.outer_box else [],
        handle=[new("Handle", **vars(node.handle))] if node.handle else [],
        embedding=() if node.embedding is None else node.embedding,
        lesson=[new("Lesson", **asdict(node.lesson))] if node.lesson else [],
        certainty=node.certainty,
        held=node.held,
        last_seen=time_message(node.last_seen),
    )


def node_of(message: Any) -> Node:
    return Node(
        id=message.id,
        box=_box_of(message.box),
        label_scores={score.name: score.value for score in message.label_scores},
        color_shares={score.name: score.value for score in message.color_shares},
        grasps=tuple(
            Grasp(pose_of(g.pose), g.width, g.opening, g.kind, g.score) for g in message.grasps
        ),
        cavity=Cavity(_box_of(message.cavity[0]), message.cavity_is_round)
        if message.cavity
        else None,
        hemmed_in=message.hemmed_in,
        outer_box=_box_of(message.outer_box[0]) if message.outer_box else None,
        handle=next(
            (Handle(np.array(h.position), np.array(h.direction)) for h in message.handle), None
        ),
        embedding=np.array(message.embedding) if len(message.embedding) else None,
        lesson=plain_of(Lesson, message.lesson[0]) if message.lesson else None,
        certainty=message.certainty,
        held=message.held,
        last_seen=seconds_of(message.last_seen),
    )


# A still scene keeps its boxes, grasps and edges, so their messages are built once.
@lru_cache(maxsize=256)
def _box_message(box: Box) -> Any:
    return new("Box", pose=pose_message(box.pose), size=xyz("Vector3", box.size))


@lru_cache(maxsize=1024)
def _grasp_message(grasp: Grasp) -> Any:
    pose = pose_message(grasp.base_from_tool)
    return new(
        "Grasp",
        pose=pose,
        width=grasp.width,
        opening=grasp.opening,
        kind=grasp.kind,
        score=grasp.score,
    )


@lru_cache(maxsize=4096)
def _edge_message(edge: Edge) -> Any:
    return new("SceneEdge", **asdict(edge))


def _box_of(message: Any) -> Box:
    pose, size = pose_of(message.pose), message.size
    return Box(pose[:3, 3], np.array([size.x, size.y, size.z]), yaw_of(pose))


def _edge_of(edge: Any) -> Edge:
    return Edge(edge.source, edge.target, edge.relation, edge.confidence, edge.reference_frame)


def _score_messages(scores: Mapping[str, float]) -> list[Any]:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [new("Score", name=name, value=float(scores[name])) for name in ranked]


def outcome_message(outcome: Mapping[str, Any], **more: Any) -> Any:
    goals = [new("Goal", **goal) for goal in outcome["goals"]]
    return new("Outcome", **{**outcome, "goals": goals}, cause=cause_of(outcome["reply"]), **more)
