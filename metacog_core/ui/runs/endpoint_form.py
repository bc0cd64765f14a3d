"""Choosing a server, its key and its models."""

import os
from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.client.endpoints import (
    AZURE_EXAMPLE,
    Endpoint,
    checked_url,
    own_key,
    presets,
)
from metacog_core.runs.client.services import AZURE, Service
from metacog_core.runs.spending.prices import Price
from metacog_core.runtime.access import is_read_only
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.widgets import kept

_OTHER = "Another URL"


def secret(name: str) -> str | None:
    if is_read_only():
        return None
    # Streamlit raises where there is no secrets file, and its message may quote a broken one.
    with suppress(Exception):
        if name in st.secrets:
            return str(st.secrets[name])
    return os.environ.get(name)


def choose_endpoint(form: str, usual_url: str = "") -> Endpoint:
    known = presets(secret)
    with_key = [name for name, p in known.items() if p.key_variable and secret(p.key_variable)]
    names = [*known, _OTHER]
    left, middle, right = st.columns([2, 4, 3])
    usual = names.index(with_key[0]) if with_key else 0
    if usual_url:
        urls = [service.url.rstrip("/") for service in known.values()]
        usual = urls.index(usual_url) if usual_url in urls else names.index(_OTHER)
    name = left.selectbox("Server", names, usual, **kept(f"{form} server"))
    with middle:
        url = _url_field(form, known.get(name), usual_url if usual == names.index(_OTHER) else "")
    found = own_key(url, secret) if name in known else ""
    source = f"Taken from {known[name].key_variable}" if found else "Only if the server needs one"
    with right:
        # Each server has its own field, so that a key typed for one never goes to the next.
        key = key_field(f"{form} key for {name}", source)
    if not url:
        raise MetacogError("Type the server's URL, which usually ends in /v1.")
    return Endpoint(checked_url(url), key or found)


def _url_field(form: str, service: Service | None, usual: str) -> str:
    url: str
    if service is None:
        url = st.text_input(
            "URL", usual, placeholder="http://127.0.0.1:8080/v1", **kept(f"{form} url")
        )
    elif service.name == AZURE.name:
        url = st.text_input(
            "URL",
            placeholder=checked_url(service.url) if service.url else AZURE_EXAMPLE,
            help="Your resource's endpoint, or a deployment's whole URL with its api-version. "
            "As the model, type the deployment's name.",
            **kept(f"{form} url of Azure"),
        )
        url = url.strip() or service.url
    else:
        url = checked_url(service.url)
        st.text_input("URL", url, disabled=True, key=f"{form} url of {url}")
    return url.strip()


def key_field(key: str, placeholder: str, label: str = "API key") -> str:
    tip = "Held in memory while it is needed, and never stored."
    typed: str = st.text_input(
        label,
        type="password",
        placeholder=placeholder,
        help=tip,
        autocomplete="off",
        **kept(key),
    )
    return typed.strip()


def choose_models(
    form: str, endpoint: Endpoint, *, most: int | None = None, usual: Sequence[str] = ()
) -> list[str]:
    """The server is asked for its list only on a click."""
    chosen_key = f"{form} models at {endpoint.url}"
    left, right = st.columns([6, 2], vertical_alignment="bottom")
    if right.button("List the server's models", key=f"{form} list", width="stretch"):
        try:
            names = _list(endpoint)
        except MetacogError as error:
            st.warning(plain(error.message))
        else:
            st.toast(f"Models on the server: {len(names):,}")
            if len(names) == 1 and not usual:
                st.session_state[chosen_key] = names
    chosen = left.multiselect(
        "Model" if most == 1 else "Models",
        list(dict.fromkeys([*usual, *listed_at(endpoint.url)])),
        list(usual) or None,
        max_selections=most,
        placeholder="List them, or type a name",
        accept_new_options=True,
        select_all=False,
        **kept(chosen_key),
    )
    return list(dict.fromkeys(name.strip() for name in chosen if name.strip()))


def listed_at(url: str) -> dict[str, Price | None]:
    """The models and their prices, if this server has been asked for them."""
    listing: dict[str, Price | None] = st.session_state.get(f"models at {url}", {})
    return listing


def list_quietly(endpoint: Endpoint) -> None:
    """For the sake of its prices. A server need not have a list."""
    if not listed_at(endpoint.url):
        with suppress(MetacogError):
            _list(endpoint)


def _list(endpoint: Endpoint) -> list[str]:
    from metacog_core.runs.servers import listed_models

    listing = st.session_state[f"models at {endpoint.url}"] = listed_models(endpoint)
    return list(listing)
