"""What a released version stored opens whole. See support/write_released.py."""

import json
import math
import shutil
import time

import pytest

import metacog_core as mc
from metacog_core.datasets.opening import open_dataset
from metacog_core.runs.quiz import Quiz
from metacog_core.runs.stored_run import StoredRun
from metacog_core.sharing import pins
from metacog_core.sharing.reopening import open_pin
from metacog_core.store import manifest
from metacog_core.store.bin import entries_in
from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, run
from tests.support.write_released import FORMAT_VERSION, RELEASED, TABLE, player

VERSIONS = sorted(folder.name for folder in RELEASED.iterdir())


@pytest.fixture(params=VERSIONS)
def version(request):
    return RELEASED / request.param


def test_the_present_formats_have_their_files():
    assert f"format-{FORMAT_VERSION}" in VERSIONS, "run: python -m tests.support.write_released"


@pytest.mark.parametrize("form", ["workspace", "bundle"])
def test_trials_numbers_and_pins(version, form, home):
    if form == "workspace":
        shutil.unpack_archive(version / "workspace.zip", home)
    else:
        run("unbundle", version / "study.metacog")
    assert Workspace().listing().names == ["pilot", "run", "quiz"]
    assert [fields(row, "participant correct confidence room") for row in exported("pilot")] == [
        *(["007", 1, 7, "=A1"], ["007", 1, 4, "=A1"], ["007", 0, 5, "=A1"], ["007", 0, 2, None]),
        *(["008", 1, 6, "B"], ["008", 0, 6, "B"], ["008", 1, None, "B"]),
    ]
    assert [fields(row, "correct confidence graded_by") for row in exported("run")] == [
        *([1, 90, "key"], [1, 80, "user"], [0, 40, "pending review"], [1, 99, "key"]),
    ]
    assert [fields(row, "correct confidence chance") for row in exported("quiz")] == [[1, 70, 0.5]]
    assert "holds simulated data" in " ".join(mc.metrics("pilot").notes())

    figure, table = map(open_pin, pins.Pins().all())
    assert (figure.pin.title, table.pin.note) == ("A figure", "A note on A table.")
    assert not figure.has_changed
    assert not table.has_changed
    # 007 ranks three of four pairs rightly, and 008 has no AUROC.
    assert figure.result.table("summary").loc[0, ["n", "mean"]].tolist() == [1, 3 / 4]
    # On 1–7, the ratings of 007 are 0, 3, 4 and 1 sixths away from their outcomes.
    assert table.result.table("pooled").loc[0, "brier"] == pytest.approx((9 + 16 + 1) / 36 / 4)
    assert "Simulated 日本" in str(figure.pin.recipe.chart(figure.result).to_dict())


def test_work_in_a_workspace_can_go_on(version, home):
    shutil.unpack_archive(version / "workspace.zip", home)
    assert Workspace().source_files("pilot")[0].read() == TABLE.encode()
    assert b"pilot.csv,9,unscored,no confidence" in Workspace().row_report("pilot")
    run("remap", "pilot", "--scale", "0:10")
    assert fields(exported("pilot")[2], "correct confidence_scale") == [0, "0 to 10"]

    graded = StoredRun.named("run").graded()
    assert [trial.correct for trial in graded] == [True, True, False, True]
    assert graded[1].replies == "City of Kings, 80%"

    quiz = Quiz.named("quiz")
    (last,) = quiz.remaining("ticket")
    quiz.answer("ticket", last.number, last.question.answer, 20)
    assert [row["confidence"] for row in exported("quiz")] == [70, 20]


@pytest.mark.parametrize("form", ["workspace", "bundle"])
@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_backup_a_bin_and_a_prepared_dataset(version, form, home):
    if form == "workspace":
        shutil.unpack_archive(RELEASED / version / "workspace-with-bin.zip", home)
        (entry,) = entries_in(next(home.glob("datasets/*/deleted")).parent)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time", entry.removed.timestamp)
            run("restore", "run")
    else:
        run("unbundle", RELEASED / version / "backup.metacog")
    run("check")
    assert [trial.correct for trial in StoredRun.named("run").graded()] == [True, True, False, True]
    assert len(Quiz.named("quiz").remaining("ticket")) == 1
    assert [fields(row, "correct confidence") for row in exported("replies")] == [
        *([1, 90], [1, 70], [0, 40], [1, 65])
    ]
    prepared = open_dataset("prepared")
    assert (prepared.warnings, prepared.coding.level_orders["participant"]) == ((), ("008", "007"))
    assert float(exported("prepared")[0]["log_age"]) == pytest.approx(math.log(31))
    assert Workspace().source_files("prepared")[0].name == "people.csv"


@pytest.mark.parametrize("form", ["workspace", "bundle"])
@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_crossed_run_on_a_budget_and_a_quiz_with_bets_can_go_on(version, form, home, server):
    if form == "workspace":
        shutil.unpack_archive(RELEASED / version / "workspace-with-game.zip", home)
    else:
        run("unbundle", RELEASED / version / "game.metacog")
    run("check")
    (opened,) = map(open_pin, pins.Pins().all())
    assert (opened.has_changed, opened.pin.recipe.figure) == (False, {"width": 85})

    def trials(name, columns):
        return [fields(row, f"{columns} confidence stated_confidence") for row in exported(name)]

    # The bets break even at 50 and 90%, so taking only the first implies 70%.
    one_round = [["0", 1, "1", "0", 70, "70"], ["1", 0, "1", "0", 70, "70"]]
    assert trials("game", "temperature correct bet_1 bet_9") == one_round * 2
    assert StoredRun.named("game").plan.budget == 1.2
    server.reply = player
    run("run", "--resume", "game", "--base-url", server.url, "--budget", "2")
    assert trials("game", "temperature correct bet_1 bet_9") == one_round * 3
    assert len(server.bodies) == 8

    quiz = Quiz.named("players")
    (last,) = quiz.remaining("ticket")
    quiz.state_confidence("ticket", last.number, 30)
    assert trials("players", "correct bet_9") == [[1, "1", 95, "80"], [1, "0", 25, "30"]]
    assert quiz.beside == ["game"]


def test_a_manifest_is_written_back_as_it_was_stored(version, home):
    shutil.unpack_archive(version / "workspace.zip", home)
    folders = Workspace().listing().folders
    assert len(folders) == 3
    for folder, found in folders.items():
        stored = json.loads((folder / manifest.MANIFEST).read_bytes())
        manifest.write_manifest(folder, found)
        written = json.loads((folder / manifest.MANIFEST).read_bytes())
        assert {key: written[key] for key in stored} == stored | {"format": manifest.FORMAT_VERSION}
