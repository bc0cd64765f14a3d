"""The field of a setting that can vary, with one level or with several."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from metacog_core.domain.phrases import capitalised
from metacog_core.runs.banks.languages import language_name
from metacog_core.runs.design.crossing import FACTORS, OWN_EFFORT, level_of
from metacog_core.runs.design.wordings import UNEDITED
from metacog_core.runs.settings import LANGUAGES, REASONING_EFFORTS, Settings
from metacog_core.ui.shell.widgets import kept

# The session's key for the languages of the bank that is chosen, in a later part of the form.
BANK_LANGUAGES = "languages of the bank"
_SUGGESTED = {
    "language": list(LANGUAGES),
    "temperature": ["0", "0.5", "1", "1.5"],
    "reasoning_effort": [OWN_EFFORT, *REASONING_EFFORTS],
    "variant": [UNEDITED, "reworded"],
}
_LABELS = {"style": "Prompts"}
_TIPS = {
    "language": "Prompts are built in for English and Japanese. Questions are translated only "
    "if the bank holds translations.",
    "context": "Whether the passage that the bank gives with a question is shown.",
    "reasoning_effort": f"With “{OWN_EFFORT}”, none is sent.",
    "variant": "Type a name for each, and word them under “Edit the prompts”.",
}


def one_level(name: str, usual: str, form: str) -> str:
    offered = _offered(name, [usual])
    label = _LABELS.get(name, capitalised(FACTORS[name].label))
    chosen: str = st.selectbox(
        label, offered, offered.index(usual), **_looks(name), **kept(f"{form} {name}")
    )
    return chosen.strip()


def several_levels(name: str, usual: Sequence[str], settings: Settings, form: str) -> list[str]:
    """They begin with the one level that was chosen, and the next that is offered."""
    alone = st.session_state.get(f"{form} {name}", getattr(settings, name))
    alone = level_of(settings, name) if alone in (None, "") else FACTORS[name].level(alone)
    offered = _offered(name, [*usual, *filter(None, [alone])])
    first_two = list(dict.fromkeys(filter(None, [alone, *offered])))[:2]
    chosen = st.multiselect(
        f"{capitalised(FACTORS[name].label)}s",
        offered,
        list(usual) or first_two,
        select_all=False,
        **_looks(name),
        **kept(f"{form} several of {name}"),
    )
    return [level.strip() for level in chosen if level.strip()]


def _offered(name: str, usual: Sequence[str]) -> list[str]:
    in_bank = st.session_state.get(BANK_LANGUAGES, []) if name == "language" else []
    return list(
        dict.fromkeys([*FACTORS[name].choices, *_SUGGESTED.get(name, []), *in_bank, *usual])
    )


def _looks(name: str) -> dict[str, Any]:
    return {
        "format_func": language_name if name == "language" else str,
        "accept_new_options": not FACTORS[name].choices,
        "help": _TIPS.get(name),
    }
