"""Measure the lines named, or all, and print them as a Markdown table."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import (
    anova,
    efficiency,
    growth,
    importing,
    measures,
    meta_d,
    model_requests,
    pages,
    preparing,
    regression,
    resampling,
    slow_paths,
    starting,
)
from benchmarks.speed.line import HEADER, Line

# They share a temporary workspace, which `studies.stored` fills on demand.
BENCHMARKS: dict[str, Callable[[], Iterable[Line]]] = {
    "measures": measures.in_process,
    "command": measures.as_a_command,
    "meta_d": meta_d.lines,
    "efficiency": efficiency.lines,
    "resampling": resampling.lines,
    "anova": anova.lines,
    "regression": regression.lines,
    "import": importing.lines,
    "prepare": preparing.lines,
    "requests": model_requests.lines,
    "growth": growth.lines,
    "start": starting.lines,
    "findings": slow_paths.findings_and_report,
    "curves": slow_paths.at_ten_million,
    "clicks": pages.clicks,
    "pages": pages.at_ten_million,
}


def hardware() -> str:
    cpu, details = platform.processor() or platform.machine(), Path("/proc/cpuinfo")
    if details.exists():
        names = (row for row in details.read_text().splitlines() if row.startswith("model name"))
        cpu = next(names, cpu).rpartition(":")[2].strip()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "numpy", "pandas"))
    return (
        f"{cpu}, {os.cpu_count()} cores, {memory:.0f} GB; {platform.system()}, "
        f"Python {platform.python_version()}, {libraries}."
    )


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from {', '.join(BENCHMARKS)}.")
    print(f"{hardware()}\n\n{HEADER}", flush=True)
    with tempfile.TemporaryDirectory(prefix="metacog-speed-") as home:
        os.environ["METACOG_HOME"] = home
        for name in names or BENCHMARKS:
            for line in BENCHMARKS[name]():
                print(line.row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
