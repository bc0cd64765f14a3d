"""Install llama.cpp and a SmolLM2 model if they are absent, then serve the model."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from huggingface_hub import hf_hub_download

from local_model.convert import convert

_CACHE = platformdirs.user_cache_path("metacog-explorer")


def find_server() -> str:
    folder = _CACHE / "llama.cpp"
    installed = folder / "bin" / "llama-server"
    if found := shutil.which("llama-server") or shutil.which(installed):
        return found
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        sys.exit("Put llama.cpp's llama-server on the PATH, or install micromamba to fetch it.")
    package = "llama.cpp=*=cpu*" if sys.platform == "linux" else "llama.cpp"
    channel = ["--override-channels", "-c", "conda-forge"]
    subprocess.run([conda, "create", "-q", "-y", "-p", folder, *channel, package], check=True)
    return str(installed)


def find_weights(model: str) -> Path:
    converted = _CACHE / f"{model}-q8_0.gguf"
    if converted.exists():
        return converted
    try:
        return Path(hf_hub_download(f"HuggingFaceTB/{model}-GGUF", converted.name.lower()))
    except OSError:
        print("No ready GGUF file can be had, so the original weights are converted.", flush=True)
    _CACHE.mkdir(parents=True, exist_ok=True)
    try:
        convert(lambda name: Path(hf_hub_download(f"HuggingFaceTB/{model}", name)), converted)
    except OSError as error:
        sys.exit(f"{model} could not be fetched from Hugging Face: {error}")
    return converted


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m local_model", description=__doc__)
    parser.add_argument("--size", choices=["135M", "360M"], default="360M")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--prepare", action="store_true", help="only install and download")
    options = parser.parse_args()
    model = f"SmolLM2-{options.size}-Instruct"
    server, weights = find_server(), find_weights(model)
    if options.prepare:
        return
    print(f"Serving {model} at http://127.0.0.1:{options.port}/v1 until Ctrl+C.", flush=True)
    arguments = ["--model", str(weights), "--alias", model, "--ctx-size", "8192"]
    os.execv(server, [server, *arguments, "--host", "127.0.0.1", "--port", str(options.port)])


if __name__ == "__main__":
    main()
