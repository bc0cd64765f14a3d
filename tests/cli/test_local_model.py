"""The refusals of the command that serves a local model. CI serves real models with it."""

from urllib.parse import urlsplit

from tests.conftest import refusal


def test_a_port_that_is_in_use_is_refused(server):
    port = urlsplit(server.url).port
    assert f"Port {port} is in use" in refusal("local-model", "--port", str(port))


def test_without_a_server_or_a_way_to_install_one_the_message_names_both(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("metacog_core.runs.local_model.programs.CACHE", tmp_path)
    message = refusal("local-model", "--prepare")
    assert "Install llama.cpp" in message
    assert "micromamba" in message
