"""Going on with a run that has stopped, or asking its unscored trials again."""

from dataclasses import replace

import streamlit as st

from metacog_core.runs.client.endpoints import own_key, url_for
from metacog_core.runs.key_check import refuse_keys_in
from metacog_core.runs.plan import Plan
from metacog_core.runs.resuming import Changes
from metacog_core.runs.status import Progress
from metacog_core.runs.stored_run import StoredRun
from metacog_core.ui.runs.endpoint_form import key_field, secret
from metacog_core.ui.runs.settings_form import number_field
from metacog_core.ui.runs.spending_form import budget_field
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown
from metacog_core.ui.shell.widgets import kept


def resume_form(run: StoredRun, progress: Progress) -> None:
    ask_again = f"Ask the unscored trials again ({progress.retriable:,})"
    if not progress.is_complete:
        with problems_shown():
            with st.expander("Change the address, the limits or the models"):
                changes = _choose_changes(run, progress)
                if progress.retriable and st.checkbox(ask_again, key=f"retry {run.id}"):
                    changes = replace(changes, retry_unscored=True)
            _start_button("Resume", run, progress, changes)
    elif progress.retriable:
        with st.expander(ask_again), problems_shown():
            changes = replace(_choose_changes(run, progress), retry_unscored=True)
            _start_button("Ask again", run, progress, changes)


def _form_of(run: StoredRun, progress: Progress) -> str:
    """After each start the fields show the run's own values, which a command may have changed."""
    return f"{run.id} {progress.history.started}"


def _choose_changes(run: StoredRun, progress: Progress) -> Changes:
    plan, form = progress.plan, _form_of(run, progress)
    limit, timeout = plan.settings.max_tokens, plan.settings.timeout
    usual_limit = (progress.is_complete and progress.larger_token_limit) or limit
    left, middle, right = st.columns([2, 1, 1])
    with left:
        base_url, urls = _choose_addresses(plan, form)
    with middle:
        new_limit = number_field("max_tokens", usual_limit, form)
    with right:
        new_timeout = number_field("timeout", timeout, form)
    models = None
    if len(plan.models) > 1:
        active = [model for model in plan.models if model not in progress.history.dropped_models]
        models = st.multiselect(
            "Models to go on with", plan.models, active, select_all=False, **kept(f"{form} models")
        )
    # A field that is left alone must not replace a model's own setting with the run's.
    return Changes(
        base_url,
        None if new_limit == limit else new_limit,
        None if new_timeout == timeout else new_timeout,
        models,
        urls=urls,
    )


def _choose_addresses(plan: Plan, form: str) -> tuple[str | None, dict[str, str]]:
    def address(label: str, url: str, key: str) -> str:
        return url_for(st.text_input(label, url, **kept(key)), secret)

    elsewhere = [model for model in plan.models if plan.setup_of(model).base_url]
    base_url = None
    if len(elsewhere) < len(plan.models):
        base_url = address("URL, or a preset's name", plan.base_url, f"{form} url")
    return base_url, {
        model: address(f"URL of {plain(model)}", plan.url_of(model), f"{form} url of {model}")
        for model in elsewhere
    }


def _start_button(label: str, run: StoredRun, progress: Progress, changes: Changes) -> None:
    plan = changes.applied_to(progress.plan)
    urls = dict.fromkeys(map(plan.url_of, changes.models or plan.models))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = {url: _key_for(run, url, is_named=len(urls) > 1) for url in urls}
        if plan.budget is not None:
            budget = budget_field(plan.budget, f"{_form_of(run, progress)} budget")
            changes = replace(changes, budget=budget)
        is_clicked = st.button(label, f"{label} {run.id}")
    if is_clicked:
        from metacog_core.runs.runner import Runner

        refuse_keys_in(plan, typed.values(), secret)
        Runner(run, {model: typed.get(plan.url_of(model), "") for model in plan.models}, changes)
        st.rerun()


def _key_for(run: StoredRun, url: str, *, is_named: bool) -> str:
    """Each address has a field of its own, so a key typed for one is never sent to another."""
    found = own_key(url, secret)
    source = "Taken from the environment" if found else f"Only if {url} needs one"
    label = plain(f"API key for {url}") if is_named else "API key"
    return key_field(f"key {run.id} for {url}", source, label) or found
