"""Serves a GGUF file with llama.cpp."""

import os
from pathlib import Path


def serve_with_llama_cpp(program: str, weights: Path, model: str, port: int, threads: int) -> None:
    arguments = ["--model", str(weights), "--alias", model, "--ctx-size", "8192"]
    arguments += ["--threads", str(threads)] if threads else []
    os.execv(program, [program, *arguments, "--host", "127.0.0.1", "--port", str(port)])
