"""A key goes only to its own server, and is blanked wherever that server repeats it."""

import html
import json
import subprocess
from contextlib import closing
from urllib.parse import quote, unquote_plus

import pytest

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.client.endpoints import Endpoint, checked_url, own_key, url_for
from metacog_core.runs.client.faults import StopError
from metacog_core.runs.client.sending import Client
from tests.conftest import exported, refusal, run
from tests.runs.client.conftest import request
from tests.support.app_server import METACOG
from tests.support.app_server import TEST_KEY as KEY
from tests.support.scripted_server import Raw, fault, scripted_server

ODD_KEY = 'sk-Qz7/Wx9+Vk3=&"<Jm5'
DEPLOYMENT = "/openai/deployments/mine"


def test_a_key_in_the_environment_goes_only_where_it_belongs(server, ask, monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "OPENROUTER_API_KEY",
        "VLLM_API_KEY",
    ):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}\nauthorization: Bearer {KEY}")
    run(*ask)
    assert KEY not in str(server.headers[-1])
    assert own_key("https://api.openai.com/v1") == KEY
    assert own_key("https://api.openai.com.example/v1") == ""

    monkeypatch.delenv("OPENAI_CUSTOM_HEADERS")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    run(*ask, "--name", "own")
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert own_key("https://api.openai.com/v1") == ""


def test_the_key_is_in_no_file_log_or_export(server, ask, home, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setenv("OPENAI_LOG", "debug")
    server.in_turn(fault(500, f"Bad {KEY}"), f"{KEY}, 90%", fault(403, f"No access for {KEY}"))
    command = [*METACOG, *map(str, ask), "--key-env", "MY_KEY", "--repeats", "2"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "No access for [API key]" in process.stderr
    assert exported()[0]["response"] == "[API key]"
    in_url = refusal(*ask, "--base-url", server.url.replace("//", f"//me:{KEY}@"))
    files = [path.read_bytes().decode("latin-1") for path in home.rglob("*") if path.is_file()]
    for text in (process.stdout, process.stderr, json.dumps(exported()), in_url, *files):
        assert KEY not in text


@pytest.mark.parametrize(
    "encode",
    [
        lambda key: quote(key, safe=""),
        lambda key: quote(quote(key, safe=""), safe=""),
        lambda key: "".join(f"%{ord(character):02x}" for character in key),
        unquote_plus,
        html.escape,
        lambda key: html.escape(html.escape(key)),
        lambda key: "".join(f"&#{ord(character)};" for character in key),
        lambda key: html.escape(key).replace("/", "&#x2F;").replace("+", "&plus;"),
        lambda key: json.dumps(key).replace("/", "\\/"),
        lambda key: json.dumps(json.dumps(key)),
        lambda key: "".join(f"\\u{ord(character):04X}" for character in key),
    ],
)
def test_an_echoed_key_is_blanked_however_it_is_escaped(server, connect, encode):
    echo, waits = encode(ODD_KEY), []
    page = Raw(502, f"<html><p>No upstream for ?key={echo}</p></html>".encode())
    server.in_turn(page, f"You sent {echo}", fault(403, f"Not for {echo}"))
    client = connect(key=ODD_KEY, on_wait=lambda cause, seconds: waits.append(cause))
    reply = client.complete(request())
    with pytest.raises(StopError) as stopped:
        client.complete(request())
    for text in (waits[0], reply.text, str(stopped.value)):
        assert "[API key]" in text
        assert not any(part in text for part in ("Qz7", "Wx9", "Vk3", "Jm5"))


@pytest.mark.parametrize(
    ("name", "url", "variable"),
    [
        ("anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        ("DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        ("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
        ("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        ("Together", "https://api.together.ai/v1", "TOGETHER_API_KEY"),
    ],
)
def test_a_preset_has_its_own_url_and_key(name, url, variable):
    secrets = {variable: KEY}.get
    assert url_for(name, secrets) == url
    assert own_key(url, secrets) == KEY
    assert own_key(url_for("OpenAI", secrets), secrets) == ""


def test_azures_key_goes_only_to_the_users_own_resource():
    with pytest.raises(MetacogError, match="AZURE_OPENAI_ENDPOINT"):
        url_for("Azure", {}.get)
    resource = "https://lab.openai.azure.com"
    assert checked_url(resource) == f"{resource}/openai/v1"
    assert own_key(f"{resource}/openai/v1", {"AZURE_OPENAI_API_KEY": KEY}.get) == ""
    secrets = {"AZURE_OPENAI_ENDPOINT": f"{resource}/", "AZURE_OPENAI_API_KEY": KEY}.get
    assert url_for("azure", secrets) == f"{resource}/openai/v1"
    assert own_key(f"{resource}{DEPLOYMENT}?api-version=2024-10-21", secrets) == KEY
    assert own_key("https://other.openai.azure.com/openai/v1", secrets) == ""
    assert own_key(f"{resource}.example/openai/v1", secrets) == ""


def test_azures_url_keeps_its_api_version_and_gets_its_key_header(server, ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    path = f"{DEPLOYMENT}/chat/completions?api-version=2025-01-01-preview"
    run(*ask, "--base-url", server.url.removesuffix("/v1") + path, "--key-env", "MY_KEY")
    assert server.paths == [path]
    assert server.headers[0]["api-key"] == KEY


def test_the_azure_preset_is_the_resource_in_the_environment(server, ask, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    run(*ask, "--base-url", "Azure")
    assert server.paths == ["/openai/v1/chat/completions"]
    assert server.headers[0]["api-key"] == KEY


@pytest.mark.parametrize("query", ["?key=abc", "?api-version=1&api-key=abc", "#abc"])
def test_a_url_with_any_other_query_is_refused(query):
    with pytest.raises(MetacogError, match="other than api-version"):
        checked_url(f"http://127.0.0.1:8080/v1{query}")


def test_a_services_own_key_header_does_not_follow_a_redirect(server):
    with scripted_server() as elsewhere:
        server.in_turn(Raw(307, b"", {"Location": f"{elsewhere.url}/chat/completions"}))
        client = Client(Endpoint(f"{server.url}?api-version=preview", KEY), timeout=30)
        with closing(client), pytest.raises(StopError):
            client.complete(request())
    assert elsewhere.headers == []


def test_anthropics_models_are_listed_with_its_own_headers(server, connect):
    assert list(connect(key="sk-ant-0123456789").models()) == ["large", "small"]
    assert server.headers[0]["x-api-key"] == "sk-ant-0123456789"
    assert server.headers[0]["anthropic-version"] == "2023-06-01"


def test_togethers_bare_list_of_models(server, connect):
    server.listing = Raw(200, [{"id": "b/large", "type": "chat"}, {"id": "a/small"}])
    assert list(connect().models()) == ["a/small", "b/large"]


def test_a_server_without_a_list_of_models(server, connect):
    server.listing = fault(404, "Resource not found", code="404")
    with pytest.raises(StopError, match="type the name"):
        connect().models()
