"""The skills that there are: built in, from installed packages, and from the user's own files."""

import runpy
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import NoReturn

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.reasoning.skills.following import Follow
from graphcot_ros.reasoning.skills.handing import Deliver, Present
from graphcot_ros.reasoning.skills.leading import LedPick, LedPlace
from graphcot_ros.reasoning.skills.load import FinalError
from graphcot_ros.reasoning.skills.moving import Home, LetGo, Look, Pick, Place, PutDown
from graphcot_ros.reasoning.skills.pouring import Fill, Pour
from graphcot_ros.reasoning.skills.skill import Skill

ENTRY_POINTS = "graphcot_ros.skills"
_BUILT_IN = (Pick, Place, PutDown, LetGo, Home, Look, Follow, Deliver, Present, Pour, Fill)
_PARTS_OF_ANY = ("pick", "put_down", "let_go", "home", "look")

Skills = Mapping[str, type[Skill]]


def load_skills(files: str) -> Skills:
    """`files` has commas between its paths."""
    skills: dict[str, type[Skill]] = {skill.name: skill for skill in _BUILT_IN}
    sources = [(each.value, each.load) for each in entry_points(group=ENTRY_POINTS)]
    paths = [Path(file.strip()).expanduser() for file in files.split(",") if file.strip()]
    sources += [(str(path), lambda path=path: runpy.run_path(str(path))) for path in paths]
    for source, load in sources:
        try:
            content = load()
        except Exception as error:  # someone else's code
            raise BadInputError(f"Cannot load the skills in {source} ({error!r}).") from None
        values = content.values() if isinstance(content, dict) else [content]
        found = [v for v in values if isinstance(v, type) and issubclass(v, Skill) and v.words]
        if not found:
            raise BadInputError(f"{source} has no skill: derive one from Skill, with `words`.")
        for skill in found:
            if getattr(skill, "name", "pick") in skills or isinstance(skill.words, str):
                raise BadInputError(
                    f"{skill.__name__} in {source} needs its own `name`, and a tuple of `words`."
                )
            skills[skill.name] = skill
    return skills


def for_policy(skills: Skills, leads: bool, learnt: str) -> Skills:
    """`learnt` has commas between the skills that a trained policy was shown; none means all."""
    skills = {**skills, **({"pick": LedPick, "place": LedPlace} if leads else {})}
    known = {*map(str.strip, learnt.split(",")), *_PARTS_OF_ANY}

    def refuse(skill: Skill) -> NoReturn:
        raise FinalError(skill.voice("not_learnt", skill=skill.name))

    return {
        name: type(kind.__name__, (kind,), {"check": refuse, "run": refuse})
        if learnt and name not in known
        else kind
        for name, kind in skills.items()
    }


def verbs_of(skills: Skills) -> dict[str, tuple[str, ...]]:
    return {name: skill.words for name, skill in skills.items() if skill.words}
