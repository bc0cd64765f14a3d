import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import metacog_core as mc
from metacog_core.analyses.anova.factors import factor_kinds
from metacog_core.analyses.common.apa import p_value
from metacog_core.store.selection import Selection
from tests.conftest import refusal, run, table
from tests.support.tables import random_trials

STATISTICS = ["df1", "df2", "mse", "f", "ges", "p"]
CONTRAST = ["factor", "at", "contrast"]
# The levels of each between factor, and of each within factor.
DESIGNS = [
    ((3,), ()),
    ((2, 3), ()),
    ((2, 2, 3), ()),
    ((), (4,)),
    ((), (2, 3)),
    ((), (2, 3, 3)),
    ((2,), (3,)),
    ((3,), (4,)),
    ((2, 3), (3,)),
    ((3,), (3, 2)),
]


def assert_contrasts_match(ours, expected):
    ours, expected = (
        t.astype({"at": object}).fillna({"at": ""}).set_index(CONTRAST).sort_index()
        for t in (ours, expected)
    )
    assert list(ours.index) == list(expected.index)
    assert_allclose(ours, expected, rtol=1e-6)


@pytest.mark.parametrize(
    "name",
    ["accuracy", "confidence", "auroc", "meta_i_max", "meta_i2r_max", "confidence_by_correctness"],
)
def test_the_published_anovas(study, name):
    measure, by_correctness, _ = name.partition("_by_")
    factors = ["--between", "agent", "--within", "correct,condition"] if by_correctness else []
    ours = table("anova", study, "--measure", measure, *factors)
    expected = pd.read_csv(study.parent / "published" / f"anova_{name}.csv")
    terms = expected.pop("Term").str.lower().str.replace("cond", "condition")
    assert list(ours["term"]) == list(terms.str.replace("correctness", "correct"))
    assert_allclose(ours[STATISTICS], expected, rtol=1e-6)


def test_the_contrasts_of_emmeans_on_the_published_study(study):
    expected = pd.read_csv(study.parent / "recomputed" / "contrasts.csv")
    assert expected["measure"].nunique() == 5
    for measure, rows in expected.groupby("measure"):
        ours = table("anova", study, "--measure", measure, "--table", "contrasts")
        assert_contrasts_match(ours, rows.drop(columns="measure"))


def small_design():
    groups = {
        "h": [(5, 6, 8), (4, 6, 5), (6, 7, 9), (3, 5, 8)],
        "l": [(7, 7, 6), (8, 9, 9), (6, 8, 5)],
    }
    rows = [
        (agent, person, f"c{condition}", 1, value)
        for agent, people in groups.items()
        for person, values in enumerate(people)
        for condition, value in enumerate(values)
    ]
    return pd.DataFrame(
        rows, columns=["agent", "participant", "condition", "correct", "confidence"]
    )


def test_the_reference_design_with_the_interaction_corrected_too():
    result = mc.anova(small_design(), measure="confidence")
    effects = result.table()
    assert list(effects["f"]) == pytest.approx([1.964286, 4.198606, 6.080139], abs=1e-6)
    assert list(effects["p"][1:]) == pytest.approx([0.074899, 0.03846], abs=1e-6)
    assert list(effects["df1"]) == pytest.approx([1, 2 * 0.672938, 2 * 0.672938], abs=2e-6)
    assert list(result.table("cells").iloc[0][["n", "mean"]]) == [4, (5 + 4 + 6 + 3) / 4]
    sentences = list(result.table("apa")["sentence"])
    assert sentences[1].startswith(
        "The main effect of condition on confidence was not significant, F(1.35, 6.73) = 4.20, "
        "p = .075, η²G = ."
    )
    assert (
        "interaction on confidence was significant, F(1.35, 6.73) = 6.08, p = .038" in sentences[2]
    )
    # (5 + 4 + 6 + 3) / 4 − (7 + 8 + 6) / 3, with a pooled variance of (5 + 2) / 5.
    assert (
        "For c0, confidence was lower for h than for l, difference = -2.50, SE = 0.90, "
        "t(5) = -2.77, p = .040." in sentences
    )


@pytest.mark.parametrize(
    ("p", "text"),
    [(0.0004, "p < .001"), (0.0496, "p = .0496"), (0.0504, "p = .050"), (1, "p > .999")],
)
def test_a_p_value_is_not_rounded_across_the_line(p, text):
    assert p_value(p) == text


def random_design(seed, between, within):
    """Unequal groups, correlated cells of unequal spread, and two dropouts."""
    rng, rows = np.random.default_rng(seed), []
    names = [f"{kind}{n}" for kind, k in (("b", between), ("w", within)) for n in range(len(k))]
    cells = list(product(*map(range, within)))
    mixing = rng.normal(size=(len(cells), len(cells)))
    for group in product(*map(range, between)):
        means = rng.normal(0, 1, len(cells))
        for _ in range(rng.integers(9, 16)):
            person, values = f"p{len(rows)}", 50 + means + mixing @ rng.normal(size=len(cells))
            for cell, value in zip(cells, values, strict=True):
                labels = (f"{n}x{level}" for n, level in zip(names, group + cell, strict=True))
                rows.append((person, *labels, 1, value))
    frame = pd.DataFrame(rows, columns=["participant", *names, "correct", "confidence"])
    return frame.iloc[1:-1] if within else frame, names


@pytest.fixture(scope="module")
def refereed(tmp_path_factory):
    has_afex = ["Rscript", "-e", "library(afex); library(emmeans)"]
    if not shutil.which("Rscript") or subprocess.run(has_afex, capture_output=True).returncode:
        pytest.skip("needs R with afex and emmeans")
    folder = tmp_path_factory.mktemp("afex")
    for seed, design in enumerate(DESIGNS):
        random_design(seed, *design)[0].to_csv(folder / f"design-{seed}.csv", index=False)
    subprocess.run(["Rscript", Path(__file__).with_name("afex.R"), folder], check=True)
    return folder


@pytest.mark.parametrize("seed", range(len(DESIGNS)))
@pytest.mark.slow
def test_random_designs_against_afex(refereed, seed):
    trials, factors = random_design(seed, *DESIGNS[seed])
    result = mc.anova(trials, measure="confidence", by=factors)
    expected = pd.read_csv(refereed / f"design-{seed}-effects.csv", index_col=0)
    assert list(result.table()["term"]) == list(expected.index)
    assert_allclose(result.table()[STATISTICS], expected, rtol=1e-6)
    contrasts = pd.read_csv(refereed / f"design-{seed}-contrasts.csv")
    assert_contrasts_match(result.table("contrasts"), contrasts)
    assert ("Left out: 2 participants" in " ".join(result.notes())) == bool(DESIGNS[seed][1])


@pytest.mark.parametrize(
    ("trials", "options", "words"),
    [
        (random_trials(participants=1), "", "only one participant, or one run of a model"),
        (random_trials().assign(correct=1), "", "accuracy does not vary between participants"),
        (random_trials(), "--within correct", "accuracy does not vary between participants"),
        (random_trials().assign(correct=1), "--measure auroc", "(no incorrect answers)"),
        (random_trials().query("agent == 'A' or condition == '2C'"), "", "in the group “B”"),
    ],
)
def test_a_design_that_cannot_be_tested_says_why_and_offers_pairs(write, trials, options, words):
    message = refusal("anova", write(trials), *options.split())
    assert words in message
    assert "metacog metrics --table differences" in message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--between condition", "Make it a within factor"),
        ("--within agent", "Make it a between factor"),
        ("--by agent,condition,difficulty,correct", "up to 3"),
        ("--between agent --where agent=A", "fewer than two levels"),
        ("--measure all", "one measure"),
    ],
)
def test_wrong_factors_are_refused(write, options, words):
    assert words in refusal("anova", write(random_trials()), *options.split())


def test_one_term_without_variance_is_blank_and_the_rest_is_tested():
    trials = small_design()
    trials["confidence"] = 1.1 + trials["participant"] + trials["condition"].str[1].astype(int) / 10
    effects = mc.anova(trials, measure="confidence").table(reasons=True)
    assert list(effects["f"].isna()) == [False, True, True]
    assert effects.loc[1, "why_blank"] == "participants do not differ in this"


def test_trials_without_a_level_are_left_out_and_counted(write):
    trials = random_trials()
    gappy = pd.concat([trials, trials.head(5).assign(condition=None)])
    assert run("anova", write(gappy)).stdout == run("anova", write(trials, "whole.csv")).stdout
    assert "5 trials without a level" in run("anova", write(gappy)).stderr


@pytest.mark.parametrize("unusual", ["p1", "p2", "p3"])
def test_a_factor_is_within_if_any_one_participant_has_two_of_its_levels(unusual):
    people = np.repeat(["p1", "p2", "p3"], 2)
    is_odd_one = (people == unusual) & (np.arange(6) % 2 == 1)
    trials = pd.DataFrame(
        {
            "participant": people,
            "hand": np.where(is_odd_one, "left", "right"),
            "site": np.where(is_odd_one, "", np.where(people == "p1", "north", "south")),
            "year": "first",
            "correct": [0, 1] * 3,
            "confidence": [20, 80] * 3,
        }
    )
    selection = Selection([mc.read(trials)])
    assert factor_kinds(selection) == {"hand": True, "site": False, "correct": True}
