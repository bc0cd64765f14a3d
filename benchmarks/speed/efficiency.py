"""The hierarchical M-ratio of one group of Shekhar and Rahnev (2018), beside a sampler in JAGS."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

import metacog_core as mc
from benchmarks.efficiency_recovery import task
from benchmarks.speed.line import Line, timed
from benchmarks.speed.studies import METACOG, output, uncached

_FILE = Path("../shared/data/other_labs/data_Shekhar_2018.csv")
_CHAINS, _WARM_UP, _SAMPLES = 3, 1000, 10_000
_TOLERANCE, _MANY = 0.03, 500


def lines() -> Iterator[Line]:
    if not _FILE.is_file() or not shutil.which("jags"):
        print(f"Skipped: it needs {_FILE}, and jags on the PATH.", file=sys.stderr)
        return
    output([*METACOG, "import", str(_FILE), "--name", "shekhar", "--replace"])
    slow, expected = timed(lambda: _sampled(pd.read_csv(_FILE).query("TMSsite == 1")))
    ours, found = timed(lambda: mc.efficiency(uncached("shekhar"), where={"TMSsite": 1}).table(), 5)
    np.testing.assert_allclose(
        found[["ci_low", "m_ratio", "ci_high"]].iloc[0], expected, atol=_TOLERANCE
    )
    peer = f"JAGS, {_CHAINS} chains of {_SAMPLES:,}"
    yield Line("The hierarchical M-ratio of 19 participants", peer, ours, slow, "faster", 100)

    rng = np.random.default_rng(0)
    many = mc.read(task(rng, rng.lognormal(-0.3, 0.35, _MANY), 200), scale=(1, 4))
    large, _ = timed(lambda: mc.efficiency(many).table("participants"), 3)
    work = f"The same for {_MANY} simulated participants, with their own estimates"
    yield Line(work, "JAGS on the 19", large, slow, "faster", 10)


def _sampled(trials: pd.DataFrame) -> np.ndarray:
    keys = ["Subj_idx", "Response", "Stimulus", "Confidence"]
    counts = trials.astype(dict.fromkeys(keys, "category")).groupby(keys, observed=False).size()
    table = counts.to_numpy().reshape(-1, 2, 2, trials["Confidence"].nunique())
    answers = table.sum(axis=3) + 0.5
    false_alarms, hits = ndtri(answers[:, 1] / answers.sum(axis=1)).T
    data = {
        "participants": len(table),
        "levels": table.shape[3],
        "counts": table,
        "trials": table.sum(axis=3),
        "d_prime": hits - false_alarms,
        "criterion": -(hits + false_alarms) / 2,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(Path(__file__).with_name("hierarchical_m_ratio.bug"), folder / "model.bug")
        (folder / "data.R").write_text(_as_r(data))
        start = np.broadcast_to(
            0.5 * np.arange(1, table.shape[3]), (len(table), 2, table.shape[3] - 1)
        )
        (folder / "start.R").write_text(_as_r({"unsorted": start, "criteria_sd": 1}))
        script = ["model in model.bug", "data in data.R", f"compile, nchains({_CHAINS})"]
        script += [
            "parameters in start.R",
            "initialize",
            f"update {_WARM_UP}",
            "monitor group_mean",
        ]
        (folder / "script").write_text("\n".join([*script, f"update {_SAMPLES}", "coda *", ""]))
        subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
        draws = np.concatenate([np.loadtxt(path)[:, 1] for path in folder.glob("CODAchain*")])
    return np.asarray(np.exp(np.quantile(draws, [0.025, 0.5, 0.975])))


def _as_r(data: dict[str, object]) -> str:
    rows = []
    for name, value in data.items():
        array = np.atleast_1d(np.asarray(value))
        values, shape = (", ".join(map(str, own)) for own in (array.ravel("F"), array.shape))
        rows.append(f'"{name}" <- structure(c({values}), .Dim = c({shape}))\n')
    return "".join(rows)
