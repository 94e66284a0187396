"""A user's own objects: learnt from a few views, recognised later, and kept in a file."""

import json
import unicodedata
from dataclasses import asdict
from pathlib import Path

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import GRIP_FORCE_BOUNDS_N, SceneGraphParameters
from graphcot_ros.core.resources import data_directory, write_atomically
from graphcot_ros.core.settings import require_known
from graphcot_ros.scene.appearance import SAME_LOOK, Appearance
from graphcot_ros.scene.graph import GRASP_KINDS, Lesson, Node

FORMAT_VERSION = 1
MOST_VIEWS = 20
LONGEST_NAME = 40


class Lessons:
    def __init__(self, path: Path | None, model: str) -> None:
        """Without a path, nothing is kept."""
        self._path, self._model = path, Path(model).name
        self._taught: dict[str, tuple[Lesson, list[Appearance]]] = {}
        if path and path.exists():
            self._read(path)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(lesson.name for lesson, _ in self._taught.values())

    @property
    def text(self) -> str:
        """As its file has it."""
        return self._text_of(self._taught)

    def recognize(self, nodes: list[Node]) -> dict[int, Lesson]:
        """Look-alikes all get the name, so that the planner asks, and touches none it must not."""
        found = {}
        for node in nodes:
            view = Appearance.of(node)
            matches = [
                (lesson.never_touch, likeness, number)
                for number, (lesson, views) in enumerate(self._taught.values())
                if node.embedding is not None
                and (likeness := max(map(view.likeness, views))) >= SAME_LOOK
            ]
            kept = node.lesson and self._taught.get(_key(node.lesson.name))
            if kept and kept[0].never_touch:  # a ban stays on, whichever side the object turns
                found[node.id] = kept[0]
            elif matches:
                found[node.id] = list(self._taught.values())[max(matches)[2]][0]
        return found

    def pupil(self, name: str, node_id: int, nodes: list[Node]) -> Node:
        """The node that a lesson is about: the one given, or the only one that it can be."""
        named = [node for node in nodes if node.lesson and _key(node.lesson.name) == _key(name)]
        found = [node for node in nodes if node.id == node_id] if node_id else named or nodes
        if len(found) != 1:
            seen = ", ".join(node.caption for node in nodes) or "nothing"
            raise BadInputError(f"Say which object is meant, by its id (--node): I see {seen}.")
        return found[0]

    def teach(self, lesson: Lesson, node: Node) -> int:
        """Add the node's present look to a name. Returns how many views the name has."""
        _check(lesson)
        if node.embedding is None:
            raise BadInputError(f"Object #{node.id} has not been looked at yet: try again.")
        old, views = self._taught.get(_key(lesson.name), (lesson, []))
        # More views must not quietly undo what was said about the object before.
        merged = Lesson(
            lesson.name.strip(),
            lesson.grasp or old.grasp,
            lesson.grip_force_n or old.grip_force_n,
            lesson.never_touch or old.never_touch,
        )
        views = [*views, Appearance.of(node)][-MOST_VIEWS:]
        self._store(self._taught | {_key(lesson.name): (merged, views)})
        return len(views)

    def forget(self, name: str) -> None:
        if _key(name) not in self._taught:
            raise BadInputError(
                f"Nothing was taught as '{name}': {', '.join(self.names) or 'nothing'} was."
            )
        self._store({key: value for key, value in self._taught.items() if key != _key(name)})

    def _text_of(self, taught: dict[str, tuple[Lesson, list[Appearance]]]) -> str:
        objects = [
            {
                **asdict(lesson),
                "views": [view.to_json() for view in views],
            }
            for lesson, views in taught.values()
        ]
        content = {"version": FORMAT_VERSION, "model": self._model, "objects": objects}
        return json.dumps(content, ensure_ascii=False)

    def _store(self, taught: dict[str, tuple[Lesson, list[Appearance]]]) -> None:
        try:
            if self._path:
                write_atomically(self._path, self._text_of(taught).encode())
        except OSError as error:
            raise BadInputError(
                f"Cannot write {self._path} ({error.strerror}): set objects_file to another place."
            ) from None
        self._taught = taught

    def _read(self, path: Path) -> None:
        fix = "repair it, move it away, or set objects_file to another"
        try:
            content = json.loads(path.read_bytes())
            if content["version"] != FORMAT_VERSION:
                raise BadInputError(
                    f"{path} has version {content['version']}: upgrade graphcot_ros."
                )
            if content["objects"] and content["model"] != self._model:
                raise BadInputError(
                    f"{path} was taught with the model {content['model']}: use that, {fix}."
                )
            for entry in content["objects"]:
                views = [Appearance.from_json(view) for view in entry.pop("views")]
                _check(lesson := Lesson(**entry))
                self._taught[_key(lesson.name)] = lesson, views
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise BadInputError(
                f"Cannot read the taught objects in {path} ({error!r}): {fix}."
            ) from None


def open_lessons(parameters: SceneGraphParameters) -> Lessons:
    path = Path(parameters.objects_file or data_directory() / "objects.json").expanduser()
    return Lessons(path, parameters.model)


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _check(lesson: Lesson) -> None:
    if len(lesson.name) > LONGEST_NAME or not any(c.isalnum() for c in lesson.name):
        raise BadInputError(f"A name needs letters, and at most {LONGEST_NAME} characters.")
    if lesson.grasp:
        require_known(lesson.grasp, GRASP_KINDS, "grasp")
    low, high = GRIP_FORCE_BOUNDS_N
    if lesson.grip_force_n and not low <= lesson.grip_force_n <= high:
        raise BadInputError(
            f"The grip force cannot be {lesson.grip_force_n} N: use {low} to {high}."
        )
