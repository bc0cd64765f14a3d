"""A library that is slow to import is loaded only by the pages and commands that use it."""

import subprocess
import sys

from tests.conftest import ROOT

FOR_ONE_JOB = {
    *("docx", "gguf", "httpx2", "huggingface_hub", "json_repair", "lxml", "mixedlm", "openai"),
    *("pyarrow.parquet", "python_calamine", "scipy.optimize", "scipy.stats", "vl_convert"),
    "xlsxwriter",
}
# Altair imports Jinja, and every page has a chart.
FOR_PAGES = {"altair", "jinja2", "streamlit"}


def loaded_by(code):
    listing = f"import atexit, sys; atexit.register(lambda: print(*sys.modules))\n{code}"
    printed = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT)
    return set(printed.decode().splitlines()[-1].split())


def command(*words):
    return f"from metacog_core.cli import main; main({list(words)})"


def test_the_help_loads_no_large_library():
    loaded = loaded_by(command("--help"))
    assert "click" in loaded
    for_data = {"duckdb", "numpy", "pandas", "pyarrow", "pydantic", "scipy"}
    assert loaded & {*FOR_ONE_JOB, *FOR_PAGES, *for_data, "metacog_core.replies.reading"} == set()


def test_printing_a_table_loads_nothing_that_draws():
    loaded = loaded_by(command("metrics", "Simulated sample"))
    assert "duckdb" in loaded
    assert loaded & {*FOR_ONE_JOB, *FOR_PAGES} == set()


def test_the_first_page_loads_nothing_that_only_another_needs():
    loaded = loaded_by(
        "from streamlit.testing.v1 import AppTest\n"
        "app = AppTest.from_file('app.py', default_timeout=60).run()\n"
        "assert app.get('vega_lite_chart') and not app.exception"
    )
    assert "metacog_core.charts.profile" in loaded
    assert loaded & FOR_ONE_JOB == set()
