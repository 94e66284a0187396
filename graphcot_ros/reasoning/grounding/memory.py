"""Which thing is "my usual cup": kept by its look, since node ids do not outlast a restart."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import data_directory, write_atomically
from graphcot_ros.scene.appearance import SAME_LOOK, Appearance
from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.vocabulary import load_vocabulary

FORMAT_VERSION = 1
KNOWN_AGAIN = SAME_LOOK - 0.06  # it has one view of the thing, and only its kind to choose among


@dataclass(frozen=True, eq=False)
class Keepsake:
    owner: str  # "my", "my usual", or a name
    label: str
    look: Appearance

    @property
    def name(self) -> str:
        return f"{self.owner} {self.label}"

    @property
    def kind(self) -> str:
        """One's mug replaces one's cup."""
        return "cup" if load_vocabulary().has_role(self.label, "cups") else self.label

    def is_like(self, node: Node) -> bool:
        named = node.label_scores.get(self.label, 0.0) > 0.05
        return named and self.look.likeness(Appearance.of(node)) >= KNOWN_AGAIN


class Memory:
    def __init__(self, path: Path | None) -> None:
        """Without a path, nothing is kept. The file is read at each use: others may clear it."""
        self._path = path
        self._unsaved: list[Keepsake] = []
        self._last_ids: dict[str, int] = {}  # tell look-alikes apart until a restart

    @staticmethod
    def at(file: str) -> "Memory":
        return Memory(Path(file or data_directory() / "memory.json").expanduser())

    @property
    def text(self) -> str:
        """Of the file; nothing if it cannot be read."""
        with contextlib.suppress(OSError, ValueError):
            return self._path.read_text("utf-8") if self._path else ""
        return ""

    @property
    def keepsakes(self) -> list[Keepsake]:
        if self._path is None or not self._path.exists():
            return self._unsaved
        try:
            content = json.loads(self._path.read_bytes())
            if content["version"] != FORMAT_VERSION:
                raise ValueError(f"version {content['version']} needs a newer graphcot_ros")
            return [
                Keepsake(str(each["owner"]), str(each["label"]), Appearance.from_json(each["look"]))
                for each in content["things"]
            ]
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise BadInputError(
                f"Cannot read the memory {self._path} ({error!r}): repair it or move it away."
            ) from None

    def about(self, owner: str, labels: frozenset[str]) -> list[Keepsake]:
        """No labels stand for any. "My cup" is "my usual cup", where only one of them is known."""
        fitting = [each for each in self.keepsakes if not labels or each.label in labels]
        person = owner.removesuffix(" usual")
        return [each for each in fitting if each.owner == owner] or [
            each for each in fitting if each.owner.removesuffix(" usual") == person
        ]

    def recall(self, owner: str, labels: frozenset[str], nodes: list[Node]) -> list[Node] | None:
        """Which of the nodes it is; None if that was never said."""
        known = self.about(owner, labels)
        found: list[Node] = []
        for keepsake in known:
            alike = [node for node in nodes if keepsake.is_like(node)]
            found += [n for n in alike if n.id == self._last_ids.get(keepsake.name)] or alike
        return found if known else None

    def remember(self, owner: str, node: Node) -> None:
        new = Keepsake(owner, node.label, Appearance.of(node))
        self._store([*(k for k in self.keepsakes if (k.owner, k.kind) != (owner, new.kind)), new])
        self._last_ids[new.name] = node.id

    def forget(self, names: set[str]) -> None:
        self._store([each for each in self.keepsakes if each.name not in names])

    def _store(self, keepsakes: list[Keepsake]) -> None:
        if self._path is None:
            self._unsaved = keepsakes
            return
        things = [{"owner": k.owner, "label": k.label, "look": k.look.to_json()} for k in keepsakes]
        content = json.dumps({"version": FORMAT_VERSION, "things": things}, ensure_ascii=False)
        try:
            write_atomically(self._path, content.encode())
        except OSError as error:
            raise BadInputError(
                f"Cannot write {self._path} ({error.strerror}): set memory_file to another place."
            ) from None
