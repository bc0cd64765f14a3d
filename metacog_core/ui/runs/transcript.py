"""One trial's prompts and replies, and how they were read."""

import streamlit as st

from metacog_core.domain.phrases import capitalised, count
from metacog_core.runs.client.messages import Reply
from metacog_core.runs.graded_trials import Graded
from metacog_core.ui.shell.escaping import plain


def transcript(trial: Graded) -> None:
    for step, exchange in trial.exchanges.items():
        left, right = st.columns(2)
        left.caption(plain(f"Prompt ({step})"))
        left.code(exchange.prompt, language=None, wrap_lines=True)
        with right:
            _reply(exchange.reply)
    st.markdown(plain(trial.reading))


def _reply(reply: Reply) -> None:
    st.caption("Raw reply")
    tokens = count(reply.reasoning_tokens, "token") if reply.reasoning_tokens else ""
    if reply.reasoning:
        with st.expander(f"Reasoning ({tokens})" if tokens else "Reasoning"):
            st.code(reply.reasoning, language=None, wrap_lines=True)
    elif tokens:
        st.caption(f"The model reasoned for {tokens}, which the server does not show.")
    st.code(reply.text, language=None, wrap_lines=True)
    if fault := reply.refusal or reply.why_incomplete:
        said = f" The server said: {reply.server_message}" if reply.server_message else ""
        st.caption(plain(f"{capitalised(fault)}.{said}"))
