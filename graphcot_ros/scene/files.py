"""The scene graph as JSON. A file needs only `nodes`, each with `id`, `label` and `bbox3d`."""

import base64
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.settings import require_known
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import (
    ROBOT_FRAME,
    USER_FRAME,
    Cavity,
    Edge,
    Grasp,
    Handle,
    Lesson,
    Node,
    SceneGraph,
    stored_edge,
)
from graphcot_ros.scene.relations import compute_edges
from graphcot_ros.scene.vocabulary import load_vocabulary

FORMAT_VERSION = 1
MOST_NODES = 500
_RELATIONS = {
    "left_of": "left 左 左边 左侧",
    "right_of": "right 右 右边 右侧",
    "in_front_of": "front 前 前方 前面 前边",
    "behind": "后 后方 后面 后边",
    "next_to": "near beside 旁边 附近",
    "on": "on_top_of 上 上面 上方",
    "under": "below 下 下面 下方",
    "inside": "in 里 里面 内部",
    "touching": "接触",
}
_SPELLINGS: dict[str, tuple[str, ...]] = {
    word: (name,) for name, words in _RELATIONS.items() for word in (name, *words.split())
}
_SPELLINGS |= {
    side + depth + ending: (*_SPELLINGS[side], *_SPELLINGS[depth])
    for side in "左右"
    for depth in "前后"
    for ending in ("", "方")
}


def graph_to_json(graph: SceneGraph, scene_id: str) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "scene_id": scene_id,
        "model": graph.model,
        "taught_names": list(graph.taught_names),
        "viewpoints": {"user": _rounded(graph.user_position)},
        "surface": _box_to_json(graph.surface),
        "nodes": [_node_to_json(node) for node in graph.nodes.values()],
        "edges": [
            {
                "from": e.source,
                "to": e.target,
                "relation": e.relation,
                "confidence": round(e.confidence, 3),
            }
            | ({"reference_frame": e.reference_frame} if e.reference_frame else {})
            for e in graph.edges
        ],
    }


def read_graph(path: Path) -> SceneGraph:
    where = "its top level"
    try:
        content = json.loads(path.read_bytes())
        if content.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise ValueError(f"version {content['version']} needs a newer graphcot_ros")
        if len(content["nodes"]) > MOST_NODES:
            raise ValueError(f"more than {MOST_NODES} nodes")
        user = _numbers((content.get("viewpoints") or {}).get("user", (1.2, 0))[:2], 2, "user")
        nodes: dict[int, Node] = {}
        for number, entry in enumerate(content["nodes"], 1):
            where = f"node {number}"
            node = _node_of(entry)
            if nodes.setdefault(node.id, node) is not node:
                raise ValueError(f"the id {node.id} is used twice")
        given: list[Edge] = []
        for number, entry in enumerate(content.get("edges") or (), 1):
            where = f"edge {number}"
            given += _edges_of(entry, nodes)
        where = "its surface"
        level = min((node.box.bottom for node in nodes.values()), default=0.0)
        surface = _box_of(content.get("surface") or {"bbox3d": (0, 0, level, 4, 4, 0)})
        where = "its pointing ray"
        pointing = content.get("pointing") and _numbers(content["pointing"], 6, "origin, direction")
        names, model = (
            tuple(map(str, content.get("taught_names", ()))),
            str(content.get("model", "")),
        )
    except OSError as error:
        raise BadInputError(
            f"Cannot read the scene {path} ({error.strerror}): check the path."
        ) from None
    except (KeyError, OverflowError, ValueError, TypeError, AttributeError, BadInputError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise BadInputError(f"The scene {path} cannot be used, in {where}: {cause}.") from None
    # What the file says of a pair wins; the rest is computed.
    stated = {_topic(edge) for edge in given}
    edges = (*given, *(e for e in compute_edges(nodes.values(), user) if _topic(e) not in stated))
    ray = None if isinstance(pointing, list | None) else pointing.reshape(2, 3)
    return SceneGraph(0.0, nodes, edges, surface, user, True, names, model, ray)


def _topic(edge: Edge) -> tuple[frozenset[int], str, str]:
    return frozenset((edge.source, edge.target)), edge.relation, edge.reference_frame


def _node_to_json(node: Node) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": node.id,
        "label": node.label,
        "semantic": load_vocabulary().noun(node.label, "zh"),
        "color": node.color,
        "confidence": round(node.confidence, 3),
        "certainty": node.certainty,
        **_box_to_json(node.box),
        "label_scores": {name: round(score, 3) for name, score in node.label_scores.items()},
        "color_shares": {name: round(share, 3) for name, share in node.color_shares.items()},
        "grasp_points": [_pose_to_json(grasp.base_from_tool) for grasp in node.grasps],
        "grasps": [
            {
                "kind": g.kind,
                **dict(
                    zip(
                        ("width", "opening", "score"),
                        _rounded([g.width, g.opening, g.score]),
                        strict=True,
                    )
                ),
            }
            for g in node.grasps
        ],
        "hemmed_in": node.hemmed_in,
    }
    if node.cavity:
        entry["cavity"] = {**_box_to_json(node.cavity.box), "round": node.cavity.round}
    if node.handle:
        entry["handle"] = {key: _rounded(value) for key, value in vars(node.handle).items()}
    if node.outer_box:
        entry["outer_box"] = _box_to_json(node.outer_box)
    entry |= node.attributes
    if node.lesson:
        entry["taught"] = asdict(node.lesson)
    if node.embedding is not None:
        entry["embedding"] = base64.b64encode(node.embedding.astype("<f2").tobytes()).decode()
    return entry


def _node_of(entry: dict[str, Any]) -> Node:
    vocabulary, box = load_vocabulary(), _box_of(entry)
    color, label = vocabulary.read_label(str(entry["label"] or ""))
    if not vocabulary.knows(label) and entry.get("semantic"):
        other = vocabulary.read_label(str(entry["semantic"]))[1]
        label = other if vocabulary.knows(other) else label
    color = vocabulary.read_color(str(entry.get("color") or color))
    if not label or float(entry["id"]) != int(entry["id"]) or int(entry["id"]) < 0:
        raise ValueError("a node needs a label, and a whole number as its id")
    poses = [_numbers(point, 6, "a grasp point") for point in entry.get("grasp_points") or ()]
    details = entry.get("grasps") or [{"kind": "top", "width": 0.0, "opening": 0.0}] * len(poses)
    cavity = None
    if entry.get("cavity"):
        cavity = Cavity(_box_of(entry["cavity"]), bool(entry["cavity"]["round"]))
    elif "embedding" not in entry and vocabulary.is_open(label):  # a file written by hand
        cavity = Cavity(box, round=False)
    embedding = entry.get("embedding")
    return Node(
        id=int(entry["id"]),
        box=box,
        label_scores=_scores(entry, "label_scores", label),
        color_shares=_scores(entry, "color_shares", color),
        grasps=tuple(
            Grasp(make_pose(pose[:3], Rotation.from_euler("xyz", pose[3:]).as_matrix()), **detail)
            for pose, detail in zip(poses, details, strict=True)
        ),
        hemmed_in=bool(entry.get("hemmed_in")),
        cavity=cavity,
        handle=Handle(**{k: _numbers(v, 3, k) for k, v in entry["handle"].items()})
        if entry.get("handle")
        else None,
        outer_box=_box_of(entry["outer_box"]) if entry.get("outer_box") else None,
        embedding=np.frombuffer(base64.b64decode(embedding), "<f2").astype(np.float32)
        if embedding
        else None,
        attributes={key: str(entry[key]) for key in vocabulary.attributes if entry.get(key)},
        lesson=Lesson(**entry["taught"]) if entry.get("taught") else None,
        certainty=float(entry.get("certainty", 1.0)),
    )


def _scores(entry: dict[str, Any], key: str, stated: str) -> dict[str, float]:
    """A label or colour that someone has corrected wins over the scores beside it."""
    scores = {str(name): float(score) for name, score in (entry.get(key) or {}).items()}
    if scores.get(stated, -1) >= max(scores.values(), default=0):
        return scores
    return {stated: 1.0} if stated else {}


def _edges_of(entry: dict[str, Any], nodes: dict[int, Node]) -> list[Edge]:
    source, target = int(entry["from"]), int(entry["to"])
    if not {source, target} <= nodes.keys() or source == target:
        raise ValueError(f"{source} and {target} are not two of its nodes")
    spelling = "_".join(str(entry["relation"]).lower().split())
    frame = entry.get("reference_frame") or ROBOT_FRAME
    require_known(spelling, _SPELLINGS if spelling in _SPELLINGS else _RELATIONS, "relation")
    require_known(frame, (ROBOT_FRAME, USER_FRAME), "reference_frame")
    confidence = float(entry.get("confidence", 1.0))
    if not 0 <= confidence <= 1:
        raise ValueError(f"the confidence {confidence} is not from 0 to 1")
    return [stored_edge(source, name, target, frame, confidence) for name in _SPELLINGS[spelling]]


def _box_to_json(box: Box) -> dict[str, Any]:
    return {"bbox3d": _rounded([*box.center, *box.size]), "yaw": round(box.yaw, 4)}


def _box_of(entry: dict[str, Any]) -> Box:
    values = _numbers(entry["bbox3d"], 6, "bbox3d (centre, then size)")
    if values[3:].min() < 0 or values[3:].max() > 20:
        raise ValueError("bbox3d needs a centre and then a size, in metres")
    return Box(values[:3], values[3:], float(_numbers([entry.get("yaw", 0)], 1, "yaw")[0]))


def _pose_to_json(pose: Array) -> list[float]:
    return _rounded([*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_euler("xyz")])


def _numbers(values: Any, count: int, what: str) -> Array:
    numbers = np.array(values, float)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise ValueError(f"{what} needs {count} numbers")
    return numbers


def _rounded(values: Any) -> list[float]:
    return [round(float(value), 4) for value in values]
