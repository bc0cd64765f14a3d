"""The manual's worked example: three files and one line give an analysis everything else."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

# This runs in the copy of the source. The wrong answers have two ratings, and all answers three.
USE = """
import shlex
from pathlib import Path

import metacog_core as mc
from metacog_core.sharing.pins import Pins
from metacog_core.sharing.reopening import open_pin
from tests.conftest import run
from tests.support.pages import labelled, open_page, ran, said

Path("d.csv").write_text("correct,confidence\\n1,90\\n1,90\\n0,60\\n0,40\\n")
run("import", "d.csv")
assert "rating-use" in run("--help").stdout
assert run("rating-use", "d", "--format", "csv").stdout == "agent,ratings\\nd,3\\n"
assert "Count only wrong answers." in mc.rating_use.__doc__

app = open_page("rating_use")
assert "Use of the scale" in [link.proto.label for link in app.get("page_link")]
ran(labelled(app.toggle, "Errors only").set_value(True))
assert app.query_params["errors_only"] in ("true", ["true"])
assert "up to 2 different ratings" in said(app.markdown)
assert len(app.get("vega_lite_chart")) == 1

*_, command, python = (code.value for code in app.code)
assert run(*shlex.split(command)[1:]).stdout == "agent,ratings\\nd,2\\n"
exec(python, scope := {})
assert list(scope["table"]["ratings"]) == [2]

assert "up to 3 different ratings" in run("report", "d").stdout
ran(labelled(app.button, "Pin it").click())
assert list(open_pin(*Pins().all()).result.table()["ratings"]) == [2]
"""


@pytest.mark.slow
def test_the_worked_example_has_a_command_function_page_pin_and_report_section(tmp_path):
    source = tmp_path / "source"
    for folder in ("metacog_core", "pages", "sample_data", "tests/support"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("app.py", "tests/__init__.py", "tests/conftest.py"):
        shutil.copy(ROOT / file, source / file)
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    *files, line = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(files) == 3
    for text in files:
        (source / text.splitlines()[0].removeprefix("# ")).write_text(text, encoding="utf-8")
    catalogue = source / "metacog_core" / "analyses" / "catalogue.py"
    opening = "SUMMARIES = {\n"
    catalogue.write_text(catalogue.read_text("utf-8").replace(opening, opening + line), "utf-8")

    environment = os.environ | {"PYTHONPATH": str(source)}
    subprocess.run([sys.executable, "-c", USE], cwd=source, env=environment, check=True)
