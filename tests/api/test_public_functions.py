"""The public functions as editors, `help()` and notebooks meet them."""

import doctest
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.analyses.catalogue import SUMMARIES
from tests.support.tables import ODD_LABELS, random_trials

FUNCTIONS = [*SUMMARIES, "read", "simulate", "SimulatedAgent", "chart"]
# The keyword arguments of each analysis in the first release, which must all keep working.
RELEASED = {
    "metrics": "by where measures resample seed",
    "scatter": "by where unit",
    "folded_x": "by where ease bins resample seed",
    "calibration": "by where bins resample seed",
    "anova": "by where measure between within",
    "pre_post": "by where high low close",
    "dunning_kruger": "by where seed",
    "findings": "where seed",
    "overview": "by where",
    "trial_list": "where search only",
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.slow
def test_the_docstring_has_every_parameter_and_an_example_that_runs(name):
    function = getattr(mc, name)
    text = inspect.getdoc(function)
    assert set(inspect.signature(function).parameters) <= set(text.splitlines())
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.failed == 0
    assert any(line.want for line in example.examples)


@pytest.mark.parametrize("name", RELEASED)
def test_released_arguments_are_still_taken(name):
    assert set(RELEASED[name].split()) <= set(inspect.signature(getattr(mc, name)).parameters)


def test_a_function_behaves_like_one_written_out():
    assert pickle.loads(pickle.dumps(mc.metrics)) is mc.metrics
    assert mc.metrics(source=random_trials(), by=np.array(["item"]), seed=np.int64(1)).by == [
        "item"
    ]
    with pytest.raises(TypeError, match="binz"):
        mc.calibration(random_trials(), binz=3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bins": 0}, "bins is 0. Choose a value from 1 to 100"),
        ({"bins": 2.5}, "bins cannot be “2.5”"),
        ({"resample": "items"}, "Choose participants or both"),
        ({"by": [3]}, "by cannot be"),
    ],
)
def test_a_bad_option_is_named_with_its_fix(options, words):
    with pytest.raises(mc.MetacogError, match=words):
        mc.calibration(random_trials(), **options)


def test_filters_narrow_a_selection_further():
    trials = random_trials()
    first = mc.trial_list(trials, where={"item": "1..6", "agent": "A"}).selection
    narrowed = mc.trial_list(first, where={"item": "5..9", "condition": "2C"}).table()
    expected = trials.query("agent == 'A' and condition == '2C' and 5 <= item <= 6")
    assert list(narrowed["confidence"]) == list(expected["confidence"])
    assert mc.trial_list(first, where={"agent": "B"}).table().empty


def test_a_slice_is_a_value():
    one, other = (
        mc.metrics(random_trials(), where=where).selection.where
        for where in ({"agent": "A", "item": 1}, {"item": [1], "agent": ["A"]})
    )
    assert (one, hash(one)) == (other, hash(other))
    with pytest.raises(TypeError):
        one["agent"] = ("B",)


def test_a_result_prints_its_headline_table_and_notes_with_labels_as_text():
    result = mc.metrics(random_trials(ODD_LABELS[2:4]), measures="accuracy")
    for part in (result.headline, "ci_low", *result.notes(), "pooled"):
        assert part in repr(result)
    html = result._repr_html_()
    assert "<td>&lt;b&gt;x&lt;/b&gt;" in html
    assert "<b>x</b>" not in html


def test_a_result_that_cannot_be_computed_prints_why():
    assert "only one participant" in repr(mc.anova(random_trials(participants=1)))


def test_a_dataset_prints_its_name_size_scale_and_columns():
    trials = {"correct": [1, 0, 1], "confidence": [4, 2, None]}
    assert repr(mc.read(pd.DataFrame(trials), scale=(1, 7), name="pilot")) == (
        "<Dataset “pilot”: 3 trials, confidence on 1–7, columns “correct”, “confidence”>"
    )
