"""The app in Chromium: from a click to the redrawn chart, what it sends, and its memory."""

import functools
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Browser, Page, Response, expect

from benchmarks.speed.line import MOST_MEGABYTES, Line, check_same, peak_megabytes
from benchmarks.speed.studies import KINDS, LargeSample, csv_file, stored
from metacog_core.analyses.catalogue import all_analyses
from metacog_core.runtime.bundled_files import (
    APP_FOLDER,
    BETTORS_NAME,
    BUILT_IN,
    SAMPLE_FILE,
)
from tests.support.app_server import app_process, chromium, new_tab, settle

_PAGES = sorted(path.stem for path in (APP_FOLDER / "pages").glob("*.py"))
_ANALYSES = {analysis.name: analysis for analysis in all_analyses() if analysis.table().chart}
# The study has no bets, and is past the stated limits of the others.
_REFUSING_TEN_MILLION = ("bets", "efficiency", "plan", "split_half")
_BARE_PAGE = str(Path(__file__).with_name("bare_page.py"))
BARE_APP = [
    sys.executable,
    "-m",
    "streamlit",
    "run",
    _BARE_PAGE,
    "--server.headless=true",
    "--server.port",
]
# Each click adds a level of difficulty, so each slice is new, and the last holds every trial.
_ROUNDS = ("12345", "54321")
_CHART = ".vega-embed svg.marks"
_PATIENCE_MILLISECONDS = 300_000
# From the next click until a chart with other marks has been painted.
_WATCH = """selector => {
  const marks = () => document.querySelector(selector + " .role-mark > *")
    && document.querySelector(selector).innerHTML.replace(/clip\\d+/g, "");
  const before = marks();
  window.redrawn = new Promise(resolve => addEventListener("pointerdown", ({timeStamp}) => {
    const observer = new MutationObserver(changes => {
      if (!changes.some(({target}) => target.closest?.(".vega-embed"))) return;
      if (!marks() || marks() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true});
  }, {once: true, capture: true}));
}"""


def clicks() -> Iterator[Line]:
    with (
        app_process(_home()) as (app, _),
        app_process(_home(), BARE_APP, APP_FOLDER) as (peer, _),
        chromium() as browser,
    ):
        for page, analysis in _ANALYSES.items():
            has_bets, work = analysis.sample == BETTORS_NAME, f"Click to chart, {analysis.title}"
            studies = [LargeSample(1_000_000, is_whole, has_bets) for is_whole in KINDS.values()]
            files = {analysis.sample: BUILT_IN[analysis.sample]}
            files |= {stored(study): csv_file(study) for study in studies}
            views = {f"{app}/{page}?{urlencode({'data': name})}&": f for name, f in files.items()}
            floor, small, *large = _redraws(browser, {f"{peer}/?": SAMPLE_FILE, **views})
            yield Line(f"{work}, the sample", "a bare page", small, floor, "at most", 1.5)
            for kind, ours in zip(KINDS, large, strict=True):
                yield Line(f"{work}, a million, {kind}", "the sample", ours, small, "at most", 1.5)


def at_ten_million() -> Iterator[Line]:
    for kind, is_whole in KINDS.items():
        name = stored(LargeSample(10_000_000, is_whole))
        with app_process(_home()) as (app, process), chromium() as browser:
            sent = {page: _opened(browser, app, page, name) for page in _PAGES}
            peak = peak_megabytes(process)
        work = f"Peak memory of the app after ten million trials on all {len(sent)} pages, {kind}"
        yield Line(work, "2 GB", peak, MOST_MEGABYTES, "at most", 1, "MB")
        largest = max(sent, key=sent.__getitem__)
        work = f"Sent to the browser by the largest of those pages, /{largest}, {kind}"
        yield Line(work, "2 MB", sent[largest] / 1e6, 2, "at most", 1, "MB")


def _home() -> Path:
    return Path(os.environ["METACOG_HOME"])


def _redraws(browser: Browser, views: dict[str, Path]) -> list[float]:
    """For each address and its file, the median seconds of eight clicks. They take turns."""
    seconds: dict[str, list[float]] = {address: [] for address in views}
    for order in _ROUNDS:
        tabs = {address: new_tab(browser) for address in views}
        for address, tab in tabs.items():
            tab.goto(f"{address}difficulty={order[0]}")
            _wait_until_idle(tab)
        for chosen in range(2, len(order) + 1):
            for address, tab in tabs.items():
                seconds[address].append(_click(tab, order[chosen - 1]))
                shown = tab.locator(".st-key-remaining").inner_text().partition(" ")[0]
                expected = _levels(views[address]).isin(map(int, order[:chosen])).sum()
                check_same(int(shown.replace(",", "")), expected)
        for tab in tabs.values():
            tab.context.close()
    return [statistics.median(own) for own in seconds.values()]


@functools.cache
def _levels(file: Path) -> "pd.Series[int]":
    return pd.read_csv(file, usecols=["difficulty"])["difficulty"]


def _click(tab: Page, level: str) -> float:
    field = tab.get_by_test_id("stMultiSelect").filter(has_text="Difficulty").first
    field.locator("input").first.click()
    option = tab.get_by_role("option", name=level, exact=True)
    option.hover()
    tab.evaluate(_WATCH, _CHART)
    option.click()
    milliseconds: float = tab.evaluate("window.redrawn")
    tab.keyboard.press("Escape")
    _wait_until_idle(tab)
    return milliseconds / 1000


def _opened(browser: Browser, app: str, page: str, name: str) -> int:
    """The bytes that a fresh tab gets, uncompressed, apart from Streamlit's own static files."""
    tab, sizes = new_tab(browser), []

    def count(response: Response) -> None:
        if "/static/" not in response.url:
            sizes.append(int(response.headers.get("content-length", 0)))

    tab.on("response", count)
    tab.on("websocket", lambda link: link.on("framereceived", lambda data: sizes.append(len(data))))
    tab.goto(f"{app}/{page}?{urlencode({'data': name})}")
    _wait_until_idle(tab)
    if page in _ANALYSES and page not in _REFUSING_TEN_MILLION:
        expect(tab.locator(f"{_CHART} .role-mark > *").first).to_be_attached()
        expect(tab.get_by_test_id("stAlert")).to_have_count(0)
    tab.context.close()
    return sum(sizes)


def _wait_until_idle(tab: Page) -> None:
    expect(tab.locator("h1")).to_be_visible(timeout=_PATIENCE_MILLISECONDS)
    expect(tab.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning", timeout=_PATIENCE_MILLISECONDS
    )
    settle(tab)
