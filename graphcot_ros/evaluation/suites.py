"""What is asked in each scene of a suite: in English for even seeds, in Chinese for odd ones."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.parameters import LEARNING_SUITES, TASK_SUITES
from graphcot_ros.scene.vocabulary import load_vocabulary
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.objects import KINDS, PAINTS

# Each has the scene of its name.
SUITES = ("basic", "pick", "nested", "clutter", "intrusion", *TASK_SUITES, *LEARNING_SUITES)
_STRANGERS = ("scissors", "spoon", "stapler", "keys", "hammer", "towel", "pen", "laptop", "shoe")


@dataclass(frozen=True)
class TrueGoal:
    """Objects go by their index in the scene."""

    intent: str  # a skill; or "return", for a hand-over that nobody takes
    target: int | None = None
    relation: str = ""
    destination: int | None = None


@dataclass(frozen=True)
class Task:
    text: str
    goals: tuple[TrueGoal, ...] | None = None  # None: whatever the planner chooses; (): a refusal
    answer: str = ""  # to the question that has to come first
    candidates: tuple[int, ...] = ()  # which that question has to offer


def suite_task(suite: str, scene: Scene) -> Task:
    speaker = _Speaker(scene)
    return {
        "pick": speaker.pick,
        "symbols": speaker.symbols,
        "relations": speaker.relations,
        "ambiguous": speaker.ambiguous,
        "absent": speaker.absent,
        "multi_step": speaker.multi_step,
        "handover": speaker.handover,
        "pour": speaker.pour,
    }.get(suite, speaker.basic)()


def _boxed(*targets: int) -> tuple[TrueGoal, ...]:
    return tuple(TrueGoal("place", target, "inside", 0) for target in targets)


class _Speaker:
    """Words a task from the scene's truth, as the person at the table would."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._things, self._variant = scene, scene.objects, scene.variant
        self._random = np.random.default_rng([scene.seed, 5])
        self._language = ("en", "zh")[scene.seed % 2]

    def basic(self) -> Task:
        return Task(self._into_box(self._target()), _boxed(1))

    def pick(self) -> Task:
        name = self._target()
        return Task(self._either(f"pick up the {name}", f"拿起{name}"), (TrueGoal("pick", 1),))

    def symbols(self) -> Task:
        """In English only."""
        text = f"move the {self._things[1].kind} to the {self._variant}"
        return Task(text, (TrueGoal("place", 1, "next_to", 0),))

    def relations(self) -> Task:
        things, noun, anchor = self._things, self._name(1), self._name(3)
        # The user faces the arm, so their left is toward -y.
        left = things[1].xy[1] < (things[3].xy[1] if self._variant == "left_of" else 0)
        side, arms_side = (
            self._either(*(("left", "左") if each else ("right", "右")))
            for each in (left, not left)
        )
        last = self._name(len(things) - 1)
        described = {
            "next_to": (
                f"{noun} next to the {anchor}|{noun} that is beside the {anchor}",
                f"{anchor}旁边的{noun}|挨着{anchor}的那个{noun}",
            ),
            "side": (
                f"{noun} on my {side}|{noun} on your {arms_side}|{side} {noun}",
                f"我{side}边的{noun}|你{arms_side}边的{noun}|{side}边那个{noun}",
            ),
            "closest": (f"{noun} closest to me|{noun} that is nearest to me", f"离我最近的{noun}"),
            "farthest": (f"{noun} farthest from the {anchor}", f"离{anchor}最远的{noun}"),
            "left_of": (f"{noun} to the {side} of the {anchor}", f"{anchor}{side}边的{noun}"),
            "between": (
                f"{noun} between the {anchor} and the {last}",
                f"{anchor}和{last}之间的{noun}",
            ),
            "on": (f"{noun} that is on the {anchor}", f"{anchor}上的{noun}"),
            "inside": (
                f"{noun} that is in the {anchor}|{noun} from the {anchor}",
                f"{anchor}里的{noun}",
            ),
            "nested": (
                f"{noun} on the {anchor} that is next to the {last}",
                f"{last}旁边的{anchor}上的{noun}",
            ),
        }[self._variant]
        return Task(self._into_box(self._either(*described)), _boxed(1))

    def ambiguous(self) -> Task:
        things = self._things
        alike = tuple(i for i, thing in enumerate(things) if thing.kind == things[1].kind)
        if self._variant == "twins":
            left = things[1].xy[1] < things[2].xy[1]
            answer = self._either(
                *(
                    ("the one on the left|the left one", "左边那个")
                    if left
                    else ("the one on the right|the right one", "右边的")
                )
            )
        else:
            color = load_vocabulary().color(things[1].color, self._language)
            answer = self._either(f"the {color} one|{color}", f"{color}的|{color}那个")
        return Task(self._into_box(self._name(1)), _boxed(1), answer, alike)

    def absent(self) -> Task:
        vocabulary, target = load_vocabulary(), self._things[1]
        kinds = [kind for kind in KINDS if all(thing.kind != kind for thing in self._things)]
        noun = vocabulary.noun(
            self._random.choice(_STRANGERS if self._variant == "stranger" else kinds),
            self._language,
        )
        if self._variant == "color":
            color = self._random.choice([each for each in PAINTS if each != target.color])
            noun = self._colored(color, vocabulary.noun(target.kind, self._language))
        if self._variant == "destination":
            return Task(
                self._either(
                    f"put the {self._name(1)} next to the {noun}",
                    f"把{self._name(1)}放到{noun}旁边",
                ),
                (),
            )
        return Task(
            self._either(
                f"put the {noun} in the box|hand me the {noun}", f"把{noun}放进盒子|把{noun}递给我"
            ),
            (),
        )

    def multi_step(self) -> Task:
        a, b, c = (self._name(index, True) for index in (1, 2, 3))
        noun, last = self._name(1), self._name(len(self._things) - 1)
        color = load_vocabulary().color(self._things[3].color, self._language)
        english, chinese, goals = {
            "sequence": (
                f"put the {a} in the box, then the {b}|put the {a} and the {b} in the box",
                f"先把{a}放进盒子，再把{b}放进去|把{a}和{b}都放进盒子",
                _boxed(1, 2),
            ),
            "all": (
                f"put all the {noun}s in the box|put both {noun}s into the box",
                f"把所有{noun}放进盒子|把{noun}都放到盒子里",
                _boxed(1, 2),
            ),
            "except": (
                f"put all the blocks except the {color} one in the box",
                f"除了{color}的，把积木都放进盒子",
                _boxed(1, 2),
            ),
            "stack": (
                f"stack the {a} on the {b}, then put the {c} in the box",
                f"先把{a}叠到{b}上，再把{c}放进盒子",
                (TrueGoal("place", 1, "on", 2), *_boxed(3)),
            ),
            "buried": (f"put the {a} in the box", f"把{a}放进盒子", _boxed(1)),
            "tidy": (
                f"don't touch the {last}. Tidy up the table",
                f"别碰{last}，把桌子收拾一下",
                _boxed(1, 2, 3),
            ),
            "two_places": (
                f"put the {a} on the book and the {b} in the box",
                f"把{a}放到书上，然后把{b}放进盒子",
                (TrueGoal("place", 1, "on", 3), *_boxed(2)),
            ),
        }[self._variant]
        return Task(self._either(english, chinese), goals)

    def handover(self) -> Task:
        name = self._name(1, self._random.random() < 0.5)
        if self._variant == "handle":
            text = self._either(
                f"hand me the {name} with the handle toward me", f"把{name}递给我，杯柄朝着我"
            )
            return Task(text, (TrueGoal("present", 1),))
        text = self._either(
            f"hand me the {name}|could you pass me the {name}?", f"把{name}递给我|请把{name}拿给我"
        )
        return Task(text, (TrueGoal("deliver" if self._scene.takes else "return", 1),))

    def pour(self) -> Task:
        if self._variant == "dispenser":
            text = self._either(
                "I'm thirsty, pour me a cup of water|get me a cup of water from the dispenser",
                "我渴了，帮我倒杯水|给我接一杯水",
            )
            return Task(text, (TrueGoal("fill", 1), TrueGoal("deliver", 1)))
        name = self._name(1)
        text = self._either(
            f"pour the {name} into the bowl|pour the water from the {name} into the bowl",
            f"把{name}里的水倒进碗里",
        )
        return Task(text, (TrueGoal("pour", 1, "inside", 0),))

    def _target(self) -> str:
        twinned = sum(thing.kind == self._things[1].kind for thing in self._things) > 1
        return self._name(1, twinned or self._random.random() < 0.5)

    def _into_box(self, name: str) -> str:
        english = (
            "put the {} in the {}",
            "Please place the {} into the {}.",
            "pick up the {} and put it in the {}",
        )
        chinese = ("把{}放进{}", "请把{}放到{}里。", "帮我把{}放进{}里")
        box = self._either("box", "盒子") if self._things[0].kind == "box" else self._name(0)
        return self._either("|".join(english), "|".join(chinese)).format(name, box)

    def _either(self, english: str, chinese: str) -> str:
        """One of the wordings, which have "|" between them."""
        wordings = (english if self._language == "en" else chinese).split("|")
        return wordings[self._random.integers(len(wordings))]

    def _name(self, index: int, colored: bool = False) -> str:
        thing = self._things[index]
        noun = load_vocabulary().noun(thing.kind, self._language)
        return self._colored(thing.color, noun) if colored and thing.kind != thing.color else noun

    def _colored(self, color: str, noun: str) -> str:
        return (
            load_vocabulary().color(color, self._language)
            + {"en": " ", "zh": "的"}[self._language]
            + noun
        )
