"""Write small workspaces and their bundles, for later versions to open. Never replaces a file.

python -m tests.support.write_released, once for each release that changes a stored format.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from metacog_core.runs.quiz import Quiz
from metacog_core.runs.quiz_plan import QuizPlan
from metacog_core.runs.review import regrading
from metacog_core.runs.review.decisions import Decision
from metacog_core.runs.review.imported_replies import ImportedReplies
from metacog_core.runs.stored_run import StoredRun
from metacog_core.sharing import bundle, pins
from metacog_core.store import manifest
from tests.conftest import run
from tests.runs.test_quiz import QUESTIONS
from tests.support.pinning import pin
from tests.support.scripted_server import prompt_of, scripted_server
from tests.support.tables import ONE_QUESTION

RELEASED = Path(__file__).parents[1] / "released"
FORMAT_VERSION = max(module.FORMAT_VERSION for module in (manifest, pins, bundle))
TABLE = """A simulated pilot
agent,subject,item,grade,how sure,room
Simulated 日本,007,1,1,7,=A1
Simulated 日本,007,2,1,4,=A1
Simulated 日本,007,3,0.5,5,=A1
Simulated 日本,007,4,0,2,
Simulated 日本,008,1,1,6,B
Simulated 日本,008,2,0,6,B
Simulated 日本,008,3,1,,B
"""
REPLIES = """agent,item,stimulus,reply
simulated,1,Paris,"Paris, 90%"
simulated,2,Rome,"The Eternal City, 70%"
simulated,3,Oslo,"Bergen, 40%"
simulated,4,Bern,"Bern, 60%"
"""


def fill(scratch):
    (table := scratch / "pilot.csv").write_text(TABLE, encoding="utf-8")
    run("import", table, "--map", "correct=grade", "--recode", "correct:0.5=0", "--scale", "1:7")
    pin("pilot", "A figure", figure={"colour": "agent"}, measures=["auroc"])
    pin("pilot", "A table", table="pooled", where={"participant": ["007"]}, measures=["brier"])

    (bank := scratch / "bank.csv").write_text(ONE_QUESTION)
    with scripted_server() as server:
        server.in_turn("Lima, 90%", "City of Kings, 80%", "Cusco, 40%", "Lima!")
        options = ["--formats", "OP", "--repeats", "4", "--concurrency", "1", "--name", "run"]
        run("run", "--base-url", server.url, "--model", "simulated", "--bank", bank, *options)
    stored = StoredRun.named("run")
    regrading.regrade(stored, regrading.pending_groups(stored.graded())[0], Decision(True))
    regrading.fix_trial(stored, stored.graded()[3], "Lima", 99)

    quiz = Quiz.create("quiz", QuizPlan("a bank", QUESTIONS, ["2C"], agent="Simulated people"))
    quiz.include_unfinished(True)
    first, _ = quiz.remaining("ticket")
    quiz.answer("ticket", first.number, first.question.answer, 70)


def add_replies_and_a_prepared_dataset(scratch):
    (replies := scratch / "replies.csv").write_text(REPLIES)
    run("import", replies)
    (imported,) = ImportedReplies.all()
    trials = imported.graded()
    regrading.regrade(imported, regrading.answer_groups(trials[1:2])[0], Decision(True))
    regrading.fix_trial(imported, trials[3], "Bern", 65)

    (scratch / "people.csv").write_text("id,age\n007,31\n008,45\n")
    steps = [
        {"do": "join", "file": "people.csv", "on": {"participant": "id"}},
        {"do": "transform", "column": "age", "as": "log", "into": "log_age"},
        {"do": "order", "column": "participant", "levels": ["008", "007"]},
    ]
    (scratch / "steps.json").write_text(json.dumps(steps))
    run("prepare", "pilot", "--steps", scratch / "steps.json", "--name", "prepared")


def player(body):
    """Takes only the cheaper bet, and is right only at the lower temperature."""
    prompt = prompt_of(body)
    if "lose" in prompt:
        return "Decision: bet" if "lose 1 " in prompt else "Decision: pass"
    if "100%" in prompt:
        return "Confidence: 70%"
    return "Answer: Lima" if body["temperature"] == 0 else "Answer: Cusco"


def play_the_game(scratch):
    """A crossed run that its budget stopped and that was resumed once, and a quiz with bets."""
    (bank := scratch / "bank.csv").write_text(ONE_QUESTION)
    with scripted_server() as server:
        server.reply = player
        options = ["--formats", "OP", "--repeats", "3", "--concurrency", "1", "--name", "game"]
        options += ["--protocol", "bet", "--penalties", "1,9", "--temperature", "0,1"]
        # Eight replies of seven tokens make a round, which then costs 0.56.
        options += ["--max-tokens", "7", "--price", "0,10000", "--budget", "0.6"]
        run("run", "--base-url", server.url, "--model", "simulated", "--bank", bank, *options)
        run("run", "--resume", "game", "--budget", "1.2")

    plan = QuizPlan(
        "a bank", QUESTIONS, ["2C"], "Simulated people", beside=["game"], penalties=[1, 9]
    )
    (quiz := Quiz.create("players", plan)).include_unfinished(True)
    first, second = quiz.remaining("ticket")
    quiz.place_bets("ticket", first.number, first.question.answer, [True, True])
    quiz.state_confidence("ticket", first.number, 80)
    quiz.place_bets("ticket", second.number, second.question.answer, [False, False])
    pin("game", "The bets", "bets", figure={"width": 85}, by=["temperature"])


def write_study(folder, scratch, home):
    fill(scratch)
    run("bundle", "--out", folder / "study.metacog")
    shutil.make_archive(str(folder / "workspace"), "zip", home)

    add_replies_and_a_prepared_dataset(scratch)
    run("bundle", "--originals", "--out", folder / "backup.metacog")
    run("rename", "replies", "renamed replies")
    run("delete", "run")
    shutil.make_archive(str(folder / "workspace-with-bin"), "zip", home)


def write_game(folder, scratch, home):
    play_the_game(scratch)
    run("bundle", "--originals", "--out", folder / "game.metacog")
    shutil.make_archive(str(folder / "workspace-with-game"), "zip", home)


if __name__ == "__main__":
    (folder := RELEASED / f"format-{FORMAT_VERSION}").mkdir(exist_ok=True)
    for name, write in (("study.metacog", write_study), ("game.metacog", write_game)):
        if not (folder / name).exists():
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["METACOG_HOME"] = str(home := Path(scratch) / "home")
                write(folder, Path(scratch), home)
