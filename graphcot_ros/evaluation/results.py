"""An evaluation's results: their figures with intervals, their file, and two of them compared."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy import stats

from graphcot_ros.core.errors import BadInputError

FORMAT_VERSION = 1


class Row(msgspec.Struct):
    """What the figures need of one episode."""

    seed: int
    success: bool
    steps_done: int
    steps: int
    reference_correct: bool
    grasp_error_mm: float | None
    grasp_error_deg: float | None
    stage: str | None = None  # to blame


class Results(msgspec.Struct):
    version: int
    suite: str
    results: list[Row]
    settings: dict[str, Any] = {}


def figures(rows: Sequence[Row]) -> dict[str, Any]:
    """Each mean, with its 95% interval: Wilson's for a share, and else bootstrapped."""
    means, intervals = {}, {}
    for name, column in _columns(rows).items():
        values = [value for value in column if value is not None]
        means[name] = round(float(np.mean(values)), 4) if values else None
        intervals[name] = _interval(values)
    blamed = Counter(row.stage or "none" for row in rows if not row.success)
    return {**means, "intervals": intervals, "failures_by_stage": dict(blamed)}


def read_results(path: Path) -> Results:
    fix = "give a file that `graphcot eval` saved"
    try:
        content = json.loads(path.read_bytes())
        if content["version"] != FORMAT_VERSION:
            raise BadInputError(f"{path} has version {content['version']}: upgrade graphcot_ros.")
        results = msgspec.convert(content, Results)
    except OSError as error:
        raise BadInputError(f"Cannot read {path} ({error.strerror}): {fix}.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise BadInputError(f"{path} holds no results ({error}): {fix}.") from None
    seeds = {row.seed for row in results.results}
    if len(seeds) < len(results.results) or any(row.steps < 1 for row in results.results):
        raise BadInputError(f"{path} has a seed twice, or an episode without steps: {fix}.")
    return results


def compare(first: Results, second: Results) -> dict[str, Any]:
    if first.suite != second.suite:
        raise BadInputError(
            f"The suites are '{first.suite}' and '{second.suite}': compare runs of one suite."
        )
    a, b = ({row.seed: row for row in each.results} for each in (first, second))
    if not (seeds := sorted(a.keys() & b.keys())):
        raise BadInputError("The two runs have no seed in common: give both the same --seeds.")
    fates: dict[str, list[dict[str, Any]]] = {
        "fixed": [],
        "broken": [],
        "moved": [],
        "unchanged": [],
    }
    for seed in seeds:
        before, after = (None if row.success else row.stage or "none" for row in (a[seed], b[seed]))
        if before or after:
            both = "unchanged" if before == after else "moved"
            fate = both if before and after else "fixed" if before else "broken"
            fates[fate].append({"seed": seed, "a": before, "b": after})
    old, new = (_columns([side[seed] for seed in seeds]) for side in (a, b))
    changes = {}
    for name in old:
        pairs = zip(old[name], new[name], strict=True)
        steps = [float(y) - float(x) for x, y in pairs if x is not None and y is not None]
        changes[name] = {
            "mean": round(float(np.mean(steps)), 4) if steps else None,
            "interval": _paired(old[name], new[name])
            if isinstance(old[name][0], bool)
            else _interval(steps),
        }
    fixed, broken = len(fates["fixed"]), len(fates["broken"])
    return {
        "suite": first.suite,
        "other_settings": {
            k: [v, second.settings.get(k)]
            for k, v in first.settings.items()
            if v != second.settings.get(k)
        },
        "paired": len(seeds),
        "unpaired": sorted(a.keys() ^ b.keys()),
        "a": figures([a[seed] for seed in seeds]),
        "b": figures([b[seed] for seed in seeds]),
        "change": changes,
        **fates,
        # McNemar's exact test.
        "p_value": float(stats.binomtest(fixed, fixed + broken).pvalue) if fixed + broken else 1.0,
    }


def _columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
    return {
        "task_success": [row.success for row in rows],
        "step_success": [row.steps_done / row.steps for row in rows],
        "reference_accuracy": [row.reference_correct for row in rows],
        "grasp_error_mm": [row.grasp_error_mm for row in rows],
        "grasp_error_deg": [row.grasp_error_deg for row in rows],
    }


def _paired(before: list[bool], after: list[bool]) -> list[float]:
    """Of the change in a share, by Bonett and Price's adjusted Wald interval."""
    count, steps = len(before) + 2, np.subtract(after, before, dtype=int)
    gained, lost = ((np.sum(steps == sign) + 1) / count for sign in (1, -1))
    spread = 1.96 * np.sqrt((gained + lost - (gained - lost) ** 2) / count)
    return [round(float(np.clip(gained - lost + side * spread, -1, 1)), 4) for side in (-1, 1)]


def _interval(values: list[Any]) -> list[float] | None:
    if values and isinstance(values[0], bool):
        ends = stats.binomtest(sum(values), len(values)).proportion_ci(method="wilson")
    elif len(set(values)) > 1:  # of values that are all the same, resampling tells nothing
        resampled = np.random.default_rng(0).choice(values, (4000, len(values))).mean(axis=1)
        ends = np.percentile(resampled, (2.5, 97.5))
    else:
        return None
    return [round(float(end), 4) for end in ends]
