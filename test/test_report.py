"""Blame, the report in a real browser, and comparing evaluations."""

import contextlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bags import recording
from builders import episode, graphcot, unchecked
from playwright.sync_api import expect, sync_playwright

from graphcot_ros.calibration.file import read_calibration, write_calibration
from graphcot_ros.core.errors import BadInputError, UnreachableError
from graphcot_ros.evaluation.blaming import blame_episode
from graphcot_ros.evaluation.results import Results, Row, compare, figures, read_results
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.policy.geometric import GeometricPolicy
from graphcot_ros.reasoning.language.grammar import Grammar
from graphcot_ros.reasoning.skills import travel
from graphcot_ros.recording.report import write_report

TASK = "put the red mug in the box"
HOSTILE = '</script><img src=x onerror="document.title=1">{{ 7 * 7 }} 停 & stop'


def shifted_image(session, monkeypatch):
    """Every object is seen 7 cm to the side of where it is."""
    process = session.perception.process
    monkeypatch.setattr(
        session.perception,
        "process",
        lambda f: process(replace(f, color=np.roll(f.color, 45, 1), depth=np.roll(f.depth, 45, 1))),
    )
    session.wait(3)


def dead_camera(session, monkeypatch):
    monkeypatch.setattr(session, "_look", lambda: None)


def no_routes(session, monkeypatch):
    def refuse(*_):
        raise UnreachableError("injected")

    monkeypatch.setattr(travel, "plan_route", refuse)


def wrong_word(session, monkeypatch):
    read = Grammar.read
    monkeypatch.setattr(
        Grammar, "read", lambda g, text, graph: read(g, text.replace("red", "blue"), graph)
    )


def spoiled_chunks(spoil):
    def inject(session, monkeypatch):
        predict = GeometricPolicy.predict
        monkeypatch.setattr(GeometricPolicy, "predict", lambda *given: spoil(predict(*given)))

    return inject


def limp_joint(session, monkeypatch):
    session.world.model.actuator("fr3_joint2").forcerange = (-1e-3, 1e-3)


def dead_gripper(session, monkeypatch):
    monkeypatch.setattr(session.world, "command_gripper", lambda *_: None)


FAULTS = {
    "shifted image": ("perception", shifted_image),
    "dead camera": ("perception", dead_camera),
    "no routes": ("reasoning", no_routes),
    "aims aside": ("policy", spoiled_chunks(lambda rows: rows + np.eye(8)[0] * 0.06)),
    "not a number": ("policy", spoiled_chunks(lambda rows: rows * np.nan)),
    "limp joint": ("control", limp_joint),
    "dead gripper": ("control", dead_gripper),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_injected_fault_is_blamed_on_its_stage(models, tmp_path, monkeypatch, fault):
    stage, inject = FAULTS[fault]
    with recording(models, tmp_path / "bag", attempts=1) as session:
        inject(session, monkeypatch)
        assert not session.execute(TASK).success
    [finding] = write_report(tmp_path / "bag", tmp_path / "report.html")
    assert finding.blame.stage == stage, finding.blame
    assert f"<strong>{stage}</strong>" in (tmp_path / "report.html").read_text()


def test_a_wrong_calibration_is_blamed_on_perception(models, tmp_path):
    calibration = read_calibration(Path(unchecked().calibration.file))
    x, y, z = calibration.translation
    write_calibration(
        file := tmp_path / "off.calib", replace(calibration, translation=(x, y + 0.04, z))
    )
    with recording(models, tmp_path / "bag", f"calibration:={file}", attempts=1) as session:
        assert not session.execute("pick up the green block").success
    assert write_report(tmp_path / "bag", tmp_path / "report.html")[0].blame.stage == "perception"


def test_the_scorer_sees_a_task_that_went_well_with_the_wrong_object(models, tmp_path, monkeypatch):
    with recording(models, tmp_path / "bag") as session:
        wrong_word(session, monkeypatch)
        result = episode(session, "pick up the red mug", TrueGoal("pick", 1))
    assert result.outcome.success
    world = session.world
    assert blame_episode(result, world.scene, tmp_path / "bag", world.profile).stage == "reasoning"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_works_alone_in_a_browser_and_text_stays_text(models, tmp_path):
    with recording(models, tmp_path / "<b>bag") as session:
        session.execute(HOSTILE)
        assert session.execute("pick up the blue mug").success
    assert graphcot("report", tmp_path / "<b>bag", "--out", tmp_path / "it.html").returncode == 0
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with (
        sync_playwright() as playwright,
        contextlib.closing(
            playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        ) as browser,
    ):
        page, troubles, requests = browser.new_page(), [], []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "it.html").as_uri())
        assert page.locator("h1").first.text_content() == HOSTILE
        assert page.locator("img, header b").count() == 0
        assert page.locator("#graph rect").count() == 6 and page.locator("polyline").count() == 17
        assert set(page.locator("#steps strong").all_text_contents()) == {"done"}

        page.locator("#steps tr", has_text="lift the blue mug").click()
        expect(page.locator("#chain .current")).to_contain_text("lift the blue mug")
        expect(page.locator("#graph rect.active")).to_have_count(1)
        video, shown = page.locator("video"), page.locator("#now").text_content()
        expect(video).to_have_js_property("videoWidth", 640)
        assert f"{video.evaluate('it => it.currentTime'):.1f} s" == shown != "0.0 s"
        page.click("#play")
        expect(page.locator("#now")).not_to_have_text(shown)
        assert not troubles and all(url.startswith(("data:", "file:")) for url in requests)


def rows(*stages):
    return [Row(i, not s, 1 if s else 4, 4, True, 2.0 + i, None, s) for i, s in enumerate(stages)]


def test_intervals():
    found = figures(rows(*[None] * 9, "policy"))
    assert found["task_success"] == 0.9 and found["failures_by_stage"] == {"policy": 1}
    assert found["intervals"]["task_success"] == pytest.approx([0.596, 0.982], abs=0.001)
    assert found["intervals"]["grasp_error_mm"] == pytest.approx([4.7, 8.3], abs=0.2)
    assert found["grasp_error_deg"] is found["intervals"]["grasp_error_deg"] is None


def test_comparing_tells_failures_that_went_away_from_those_that_moved():
    a = Results(1, "basic", rows("perception", "perception", "control", None, None, None))
    b = Results(1, "basic", rows(None, "policy", "control", "reasoning", None)[::-1])
    found = compare(a, b)
    seeds = [[each["seed"] for each in found[k]] for k in ("fixed", "moved", "unchanged", "broken")]
    assert seeds == [[0], [1], [2], [3]] and found["unpaired"] == [5] and found["p_value"] == 1
    assert found["change"]["task_success"]["interval"] == pytest.approx([-0.56, 0.56], abs=0.01)
    with pytest.raises(BadInputError, match="one suite"):
        compare(a, Results(1, "pour", b.results))


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "results": 3}'])
def test_what_holds_no_results_is_refused(tmp_path, text):
    (tmp_path / "it.json").write_text(text)
    with pytest.raises(BadInputError, match=r"it\.json"):
        read_results(tmp_path / "it.json")


def test_eval_saves_results_and_failures_that_compare_reads(tmp_path):
    (tmp_path / "lossy.yaml").write_text("policy: {ros__parameters: {dropped_share: 1}}")
    run = ("eval", "--seeds", "0:1", "--json")
    good = json.loads(graphcot(*run).stdout)
    bad = json.loads(
        graphcot(*run, "--out", "b.json", "--params-file", "lossy.yaml", cwd=tmp_path).stdout
    )
    assert good["results"][0]["recording"] is None and Path(bad["results"][0]["recording"]).is_dir()
    assert graphcot(*run, "--out", tmp_path / "b.json").returncode == 2
    found = json.loads(graphcot("compare", tmp_path / "b.json", good["file"], "--json").stdout)
    assert found["fixed"] == [{"seed": 0, "a": "policy", "b": None}]
