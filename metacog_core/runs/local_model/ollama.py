"""Serves a GGUF file with Ollama, apart from any Ollama that the user has set up."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import tenacity

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.local_model.ports import is_listening

# SmolLM2's chat format, written in Ollama's template language.
_MODELFILE = '''FROM "{weights}"
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
SYSTEM "You are a helpful AI assistant."
PARAMETER stop "<|im_end|>"
PARAMETER num_ctx 8192
PARAMETER num_thread {threads}
'''


def serve_with_ollama(ollama: str, weights: Path, model: str, port: int, threads: int) -> None:
    # Exiting this way stops Ollama and removes its folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="metacog-ollama-") as folder:
        environment = os.environ | {
            "HOME": folder,
            "OLLAMA_MODELS": str(Path(folder, "models")),
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_NO_CLOUD": "1",
        }
        modelfile = Path(folder, "Modelfile")
        modelfile.write_text(_MODELFILE.format(weights=weights, threads=threads))
        with subprocess.Popen([ollama, "serve"], env=environment) as server:
            try:
                _wait_until_listening(port)
                create = [ollama, "create", model, "--file", str(modelfile)]
                subprocess.run(create, env=environment, check=True)
                sys.exit(server.wait())
            except KeyboardInterrupt:
                return
            finally:
                server.terminate()


def _wait_until_listening(port: int) -> None:
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_not_result(bool),
        stop=tenacity.stop_after_delay(60),
        wait=tenacity.wait_fixed(0.2),
    )
    try:
        retrying(is_listening, port)
    except tenacity.RetryError:
        raise MetacogError("Ollama did not start. Its log is above.") from None
