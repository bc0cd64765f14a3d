"""The form that describes a model run."""

from collections.abc import Sequence

import streamlit as st

from metacog_core.errors import MetacogError
from metacog_core.labels import ordered
from metacog_core.runs.bank import Bank, Question, built_in_bank, read_bank
from metacog_core.runs.endpoints import Endpoint
from metacog_core.runs.plan import Plan, choose_questions, prompts_for, usable_formats
from metacog_core.runs.settings import LANGUAGES, PROTOCOLS, STYLES, Settings
from metacog_core.trials import SourceFile
from metacog_core.ui.endpoint_form import choose_endpoint, choose_models
from metacog_core.ui.text import bullets, plain
from metacog_core.ui.widgets import kept

_FORMAT_NAMES = {"OP": "Open", "2C": "Two options", "4C": "Four options"}
_BUILT_IN, _OWN = "Built-in (100, model-written)", "My own file"
_OWN_BANK = "uploaded bank"


def choose_run() -> tuple[Plan, Endpoint]:
    """Draws the whole form before it raises, so that one gap does not hide the other fields."""
    server, questions_part, protocol_part = st.container(), st.container(), st.container()
    problems, endpoint, models = [], None, []
    with server:
        try:
            endpoint = choose_endpoint("run")
            models = choose_models("run", endpoint)
        except MetacogError as error:
            problems.append(error)
    with protocol_part:
        settings = _choose_settings()
        prompts = _edit_prompts(settings)
    with questions_part:
        bank, questions, formats = choose_bank_and_questions("run", settings)
    if endpoint is None:
        raise problems[0]
    return Plan(endpoint.url, models, bank.name, questions, formats, settings, prompts), endpoint


def choose_bank_and_questions(
    form: str, settings: Settings, usual_limit: int | None = None
) -> tuple[Bank, Sequence[Question], list[str]]:
    left, right = st.columns([3, 5])
    source = left.selectbox("Questions", [_BUILT_IN, _OWN], **kept(f"{form} bank"))
    bank = built_in_bank() if source == _BUILT_IN else _own_bank()
    usable = usable_formats(bank.questions, settings.protocol)
    state = f"{form} {bank.name} {len(bank.questions)}"
    formats = right.multiselect(
        "Formats",
        usable,
        usable,
        format_func=_FORMAT_NAMES.__getitem__,
        help="Each format becomes a condition, and sets the chance of guessing right.",
        **kept(f"{state} {usable}"),
    )
    columns, wanted = st.columns([3, 3, 2]), []
    for column, label, field in zip(
        columns, ("Categories", "Levels"), ("category", "difficulty"), strict=False
    ):
        known = ordered(filter(None, (getattr(q, field) for q in bank.questions)), field)
        wanted.append(
            column.multiselect(
                label, known, placeholder="All", disabled=not known, **kept(f"{state} {field}")
            )
        )
    st.session_state.setdefault(f"{form} limit", usual_limit)
    limit = columns[2].number_input(
        "Balanced subset",
        min_value=1,
        value=None,
        placeholder="All",
        help="This many questions, spread evenly over categories and levels.",
        **kept(f"{form} limit"),
    )
    questions = choose_questions(
        bank.questions,
        formats,
        categories=wanted[0],
        levels=wanted[1],
        limit=limit,
        seed=settings.seed,
    )
    return bank, questions, formats


def _own_bank() -> Bank:
    """Kept in the session, because a page change empties the uploader."""
    upload = st.file_uploader(
        "A CSV, workbook or JSONL file with the columns question and answer, and optionally "
        "alternatives, options, context, category and difficulty"
    )
    held: tuple[str, Bank] | None = st.session_state.get(_OWN_BANK)
    if upload and not (held and held[0] == upload.file_id):
        st.session_state.pop(_OWN_BANK, None)
        held = st.session_state[_OWN_BANK] = (
            upload.file_id,
            read_bank(SourceFile(upload.name, upload.getvalue())),
        )
    if held is None:
        raise MetacogError("Upload a file of questions, or choose the built-in ones.")
    bank = held[1]
    st.caption(bullets([f"Questions read from {bank.name}: {len(bank.questions):,}.", *bank.notes]))
    return bank


def _choose_settings() -> Settings:
    usual = Settings()
    first, second, third, fourth = st.columns(4, vertical_alignment="bottom")
    protocol = first.selectbox("Protocol", list(PROTOCOLS), **kept("run protocol"))
    style = second.selectbox("Prompts", STYLES, **kept("run style"))
    language = third.selectbox(
        "Language", list(LANGUAGES), format_func=LANGUAGES.__getitem__, **kept("run language")
    )
    structured = fourth.checkbox(
        "Structured output",
        disabled=protocol == "logprob",
        help="The server enforces a JSON reply. It helps small models that ignore a format.",
        **kept("run structured"),
    )
    st.caption(plain(PROTOCOLS[protocol]))
    with st.container(horizontal=True, wrap=False):
        return Settings(
            protocol=protocol,
            language=language,
            style=style,
            structured=structured and protocol != "logprob",
            repeats=st.number_input(
                "Repeats",
                1,
                1000,
                usual.repeats,
                help="Each is one participant.",
                **kept("run repeats"),
            ),
            samples=st.number_input("Samples", 2, 100, usual.samples, **kept("run samples"))
            if protocol == "sampling"
            else usual.samples,
            temperature=st.number_input(
                "Temperature", 0.0, 2.0, usual.temperature, 0.1, **kept("run temperature")
            ),
            max_tokens=st.number_input(
                "Token limit", 1, 10**6, usual.max_tokens, 64, **kept("run tokens")
            ),
            seed=st.number_input("Seed", value=usual.seed, **kept("run seed")),
            concurrency=st.number_input(
                "Concurrency", 1, 128, usual.concurrency, **kept("run concurrency")
            ),
            timeout=st.number_input(
                "Timeout (s)", 1, 3600, int(usual.timeout), 30, **kept("run timeout")
            ),
        )


def _edit_prompts(settings: Settings) -> dict[str, str]:
    with st.expander("Edit the prompts"):
        st.caption(
            "`{question}` stands for the context, question and options, `{category}` for its "
            "category, and `{kind}` for the kind of answer. The reminder is added on a second try."
        )
        return {
            name: st.text_area(name.capitalize(), text, "content", **kept(f"run prompt {text}"))
            for name, text in prompts_for(settings).items()
        }
