"""Every table, note and figure of every analysis, on small and ragged data."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.analyses.catalogue import all_analyses
from tests.support.tables import WITH_TWO_TASKS, two_tasks, with_bets

LABELS = "agent participant condition category difficulty item stimulus response"
# Those of these options that an analysis has are used, since they reach most of its code.
OPTIONS = {"measures": "all", "resample": "both", "measure": "confidence"}
# These columns are blank by design in some rows.
BLANK_BY_DESIGN = ["threshold", "shuffled", "items"]


def ragged(rng):
    rows = rng.choice([1, 2, 6, 40, 150])
    trials = pd.DataFrame({"correct": rng.random(rows) < rng.choice([0, 0.6, 0.6, 0.6, 1])})
    for name in ("confidence", "confidence_pre"):
        trials[name] = rng.integers(rng.choice([0, 0, 18, 20]), 21, rows)
    for name in LABELS.split():
        trials[name] = rng.integers(0, rng.choice([1, 2, 2, 7]), rows)
    for name in [*LABELS.split(), "confidence_pre"]:
        trials[name] = trials[name].mask(rng.random(rows) < rng.choice([0, 0, 0, 0.2, 1]))
        if rng.random() < 0.25:
            del trials[name]
    return trials


def check_table(result, name):
    table, notes = result.table(name, reasons=True), result.notes(name)
    assert not np.isinf(table.select_dtypes("float")).any(axis=None)
    assert not re.search(r"\bnan\b", " ".join([*notes, *table.get("sentence", [])]))
    if name != "trials":
        values = table.drop(columns=BLANK_BY_DESIGN, errors="ignore")
        reasons = table.get("why_blank", table.get("reason", pd.Series("", table.index)))
        assert (reasons[values.isna().any(axis=1)] != "").all(), table
    if result.analysis.table().chart:
        mc.chart(result, name).to_dict(validate=False)
    if name == result.tables[0]:
        assert not re.search(r"\bnan\b", " ".join([result.headline, *result.method]))


def answered_tables(analysis, data, by):
    """The tables that pass their checks. Any other must be refused with our own error."""
    given = {n: v for n, v in {**OPTIONS, "by": by}.items() if n in analysis.options.model_fields}
    try:
        result = getattr(mc, analysis.name)(data, **given | WITH_TWO_TASKS.get(analysis.name, {}))
    except mc.MetacogError:
        return
    for name in result.tables:
        try:
            check_table(result, name)
        except mc.MetacogError:
            continue
        yield name


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("metacog_core.stats.resampling.RESAMPLES", 20)


@pytest.mark.parametrize("analysis", all_analyses(), ids=lambda analysis: analysis.name)
@pytest.mark.slow
def test_ragged_data_gives_a_result_or_our_own_error_and_a_reason_for_every_blank(analysis):
    # Few ragged tables have a design that can be tested, so group tests get more of them.
    answered, datasets = Counter(), 60 if analysis.name == "anova" else 14
    for seed in range(datasets):
        rng = np.random.default_rng(seed)
        trials = ragged(rng)
        if analysis.name == "bets":
            added = with_bets(trials, seed).drop(columns=trials.columns)
            trials = trials.join(added.mask(rng.random(added.shape) < rng.choice([0, 0.3, 0.8])))
        if analysis.name in WITH_TWO_TASKS and seed % 2:
            trials = two_tasks(seed).sample(rng.choice([10, 100, 600]), random_state=seed)
            trials["confidence"] //= 5
        data = mc.read(trials, scale=(0, 20))
        columns = [name for name in data.database.columns if name != "confidence"]
        by = [name for name in columns if rng.random() < 0.2][:2]
        answered.update(answered_tables(analysis, data, by or "agent"))
    assert set(answered) == {table.name for table in analysis.tables}
    # These need no more than one scored trial, which every one of the datasets has.
    if analysis.name in ("overview", "findings", "metrics", "calibration", "trial_list"):
        assert answered[analysis.table().name] == datasets


@pytest.mark.parametrize("analysis", all_analyses(), ids=lambda analysis: analysis.name)
@pytest.mark.slow
def test_complete_data_gives_every_table_with_the_columns_that_its_record_names(analysis):
    penalties = (1, 3, 9) if analysis.name == "bets" else ()
    data = mc.read(mc.simulate(participants=6, items=15, penalties=penalties))
    if analysis.name in WITH_TWO_TASKS:
        data = mc.read(two_tasks())
    assert list(answered_tables(analysis, data, "agent")) == [t.name for t in analysis.tables]
    result = getattr(mc, analysis.name)(data, **WITH_TWO_TASKS.get(analysis.name, {}))
    for table in analysis.tables:
        named = [name for name in table.columns.split(", ") if name.isidentifier()]
        assert [name for name in result.table(table.name) if name in named] == named
