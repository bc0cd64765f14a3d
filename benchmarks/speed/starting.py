"""The time from `metacog app` to its first chart, and the size of what has to be installed."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import Browser

import metacog_core
from benchmarks.speed.line import Line
from benchmarks.speed.pages import BARE_APP
from metacog_core.runtime.bundled_files import APP_FOLDER
from tests.support.app_server import METACOG, app_process, chromium, new_tab

_ROUNDS = 5
_MARK = ".vega-embed .role-mark > *"
_NEXT_PAINT = "new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))"


def lines() -> Iterator[Line]:
    with chromium() as browser:
        # From the app's folder, Streamlit gives the bare page the app's settings.
        commands = [*METACOG, "app", "--no-browser", "--port"], BARE_APP
        rounds = [[_first_chart(browser, own) for own in commands] for _ in range(_ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    work = "From `metacog app` to the first chart, in an empty workspace"
    yield Line(work, "a Streamlit page with one chart", ours, theirs, "at most", 2)

    ours = _own_megabytes() + _megabytes(_needed_by("metacog-explorer") - {"metacog-explorer"})
    theirs = _megabytes(_needed_by("streamlit", "duckdb"))
    work = "The size of an install, without bytecode"
    yield Line(work, "Streamlit and DuckDB", ours, theirs, "at most", 2, "MB")


def _first_chart(browser: Browser, command: Sequence[str]) -> float:
    """The browser is open already, and has nothing in its cache."""
    tab = new_tab(browser)
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        with app_process(Path(home), command, APP_FOLDER) as (app, _):
            tab.goto(app, wait_until="commit")
            tab.wait_for_function("mark => document.querySelector(mark)", arg=_MARK)
            tab.evaluate(_NEXT_PAINT)
            seconds = time.perf_counter() - start
            tab.context.close()
    return seconds


def _needed_by(*names: str) -> set[str]:
    """These packages, and all that pip would install for them on this platform."""
    found: set[tuple[str, str]] = set()
    waiting = {(name, "") for name in names}
    while waiting:
        found.add(next_one := waiting.pop())
        name, extra = next_one
        for need in map(Requirement, distribution(name).requires or ()):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                waiting |= {(canonicalize_name(need.name), e) for e in ("", *need.extras)} - found
    return {name for name, _ in found}


def _megabytes(names: set[str]) -> float:
    files = (file.locate() for name in names for file in distribution(name).files or ())
    return _size(map(Path, files))


def _own_megabytes() -> float:
    """An editable install does not list the project's files."""
    folders = Path(metacog_core.__file__).parent, APP_FOLDER / "pages", APP_FOLDER / "sample_data"
    return _size(file for folder in folders for file in folder.rglob("*"))


def _size(files: Iterator[Path]) -> float:
    return sum(f.stat().st_size for f in set(files) if f.is_file() and f.suffix != ".pyc") / 1e6
