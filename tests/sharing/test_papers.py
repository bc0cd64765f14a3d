"""Figures and tables as they go into a manuscript."""

import re

import pytest

from tests.conftest import run


@pytest.mark.parametrize("form", ["markdown", "latex"])
def test_a_table_of_simulated_data_says_so(form):
    assert "holds simulated data" in run("metrics", "Simulated sample", "--format", form).stdout


def test_printed_latex_can_stand_in_a_float_of_the_users_own():
    printed = run("anova", "Simulated sample", "--format", "latex").stdout
    assert re.findall(r"\\begin\{(\S+?)\}", printed) == ["tabular"]
