"""A prepared dataset in the workspace: its sources, its steps, and what changes after it."""

import json

import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.store.workspace import Workspace
from tests.conftest import refusal, run, table
from tests.datasets.preparing.conftest import rows

SLOW = {"do": "exclude", "unit": "trial", "column": "response_time", "above": 2}


@pytest.fixture
def stored(trials, write, steps_file):
    """The source “raw”, with the first 300 trials, and “clean”, which is prepared from it."""
    run("import", write(trials[:300], "raw.csv"), "--name", "raw")
    write("participant,age\n" + "".join(f"p{n},{20 + n}\n" for n in range(1, 9)), "people.csv")
    join = {"do": "join", "file": "people.csv", "on": "participant"}
    logged = {"do": "transform", "column": "age", "as": "log"}
    run("prepare", "raw", "--steps", steps_file(SLOW, join, logged), "--name", "clean")


def quick(frame):
    return int((frame["response_time"] <= 2).sum())


def sizes():
    return table("datasets").set_index("name")["trials"].to_dict()


def test_the_source_is_never_touched(stored, trials, steps_file):
    assert sizes() == {"raw": 300, "clean": quick(trials[:300])}
    for source in ("raw", "clean"):
        message = refusal(
            "prepare", source, "--steps", steps_file(SLOW), "--name", "raw", "--replace"
        )
        assert "a source is never changed" in message


def test_a_failed_step_stores_nothing(stored, steps_file):
    before = sizes()
    steps = steps_file(SLOW, SLOW | {"above": 0})
    for target in (
        ["raw", "--name", "new"],
        ["raw", "--name", "clean", "--replace"],
        ["clean", "--update"],
    ):
        assert "Step 2 (exclude): It leaves none" in refusal("prepare", *target, "--steps", steps)
    assert sizes() == before


@pytest.mark.slow
def test_it_says_that_it_is_out_of_date_until_it_is_updated(stored, trials, write, steps_file):
    run("prepare", "clean", "--steps", steps_file(SLOW), "--name", "cleaner")
    run("rename", "raw", "source")
    assert "out of date" not in run("metrics", "cleaner").stderr
    run("import", write(trials[300:], "more.csv"), "--name", "source", "--append")
    for name in ("clean", "cleaner"):
        assert f"“{name}” is out of date: “source” has changed" in run("metrics", name).stderr
    run("prepare", "cleaner", "--update")
    assert sizes() == {"source": len(trials), "clean": quick(trials), "cleaner": quick(trials)}
    assert "out of date" not in run("metrics", "cleaner").stderr


def test_a_regrade_puts_it_out_of_date(stored):
    run("remap", "raw", "--recode", "correct:1=0,0=1")
    assert "out of date" in run("metrics", "clean").stderr


def test_it_outlives_its_source(stored, trials):
    run("delete", "raw")
    assert len(table("export", "clean")) == quick(trials[:300])
    assert "The source “raw” is not in this workspace" in refusal("prepare", "clean", "--update")


def test_steps_from_a_file_can_be_changed_after_the_file_is_gone(trials, write, steps_file):
    file = write(trials)
    run("prepare", file, "--steps", steps_file(SLOW | {"above": 1}), "--name", "clean")
    file.unlink()
    run("prepare", "clean", "--update", "--steps", steps_file(SLOW))
    assert sizes() == {"clean": quick(trials)}


def test_saved_steps_give_the_same_dataset_and_never_overwrite_an_input(stored, tmp_path):
    saved = tmp_path / "saved.json"
    run("prepare", "clean", "--update", "--dry-run", "--save-steps", saved)
    assert json.loads(saved.read_text())[0] == SLOW
    run("prepare", "raw", "--steps", saved, "--name", "again")
    assert table("export", "again").equals(table("export", "clean"))
    people = tmp_path / "people.csv"
    assert "is an input" in refusal("prepare", "raw", "--steps", saved, "--save-steps", people)


def test_the_steps_travel_in_a_bundle(stored, tmp_path, monkeypatch):
    exported, steps = table("export", "clean"), Workspace().open("clean").preparation.steps
    run("bundle", "--out", tmp_path / "all.zip")
    monkeypatch.setenv("METACOG_HOME", str(tmp_path / "colleague"))
    run("unbundle", tmp_path / "all.zip")
    assert table("export", "clean").equals(exported)
    assert Workspace().open("clean").preparation.steps == steps
    assert "out of date" not in run("metrics", "clean").stderr


def test_stored_steps_never_read_a_path(stored, tmp_path, monkeypatch):
    """Steps can come from someone else's bundle."""
    run("bundle", "--out", tmp_path / "all.zip")
    monkeypatch.setenv("METACOG_HOME", str(tmp_path / "colleague"))
    monkeypatch.chdir(tmp_path)
    run("unbundle", "all.zip")
    assert "The table “people.csv” is not here" in refusal("prepare", "clean", "--update")


@pytest.mark.slow
def test_the_report_has_the_paragraph_but_not_who_was_excluded(trials, steps_file, write):
    source = write(trials.replace({"participant": {"p3": "prolific-5f3a"}}))
    step = {"do": "exclude", "unit": "participant", "column": "score", "values": [9, 39]}
    told = run("prepare", source, "--steps", steps_file(step), "--name", "clean").stderr
    assert "prolific-5f3a" in told
    report = run("report", "clean").stdout
    assert "We excluded 2 of 16 participants (12.5%;" in report
    assert "prolific-5f3a" not in report


def test_the_comparison_has_each_mean_with_and_without_the_exclusions(trials, write, steps_file):
    compared = table("prepare", write(trials), "--steps", steps_file(SLOW), "--table", "comparison")
    accuracy = compared[compared["measure"] == "accuracy"]
    kept = trials[trials["response_time"] <= 2]
    for column, frame in (("without_exclusions", trials), ("with_exclusions", kept)):
        means = frame.groupby(["agent", "participant"])["correct"].mean().groupby("agent").mean()
        assert accuracy[column].tolist() == pytest.approx(means.tolist())


def test_several_sources_keep_their_participants_and_share_a_scale(trials):
    first = mc.read(trials, name="first")
    ratings = trials.drop(columns="score").assign(confidence=trials["item"] % 5 + 1, site="Oslo")
    second = mc.read(ratings, name="second", scale=(1, 5))
    both = mc.prepare([first, second])
    assert both.table()["participants"].tolist() == [32]
    expected = [*trials["confidence"], *(trials["item"] % 5 * 25)]
    assert rows(both)["confidence"].tolist() == expected
    assert rows(both)["site"].fillna("").tolist() == [""] * len(trials) + ["Oslo"] * len(trials)
    apart, together = (mc.metrics(data, by="dataset").table() for data in ([first, second], both))
    pd.testing.assert_frame_equal(apart, together)


def test_simulated_trials_stay_marked():
    data = mc.prepare("Simulated sample", steps=[{"do": "common-items"}], name="common")
    assert data.methods.startswith("These data are simulated.")
    assert "simulated data" in run("metrics", "common").stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [("[{do: 1}]", "is not JSON"), ('{"do": "bin"}', "must hold a list"), ("", "is not JSON")],
)
def test_a_bad_steps_file_is_refused(write, content, words):
    assert words in refusal("prepare", "Simulated sample", "--steps", write(content, "steps.json"))
