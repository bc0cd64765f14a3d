"""Downloads a SmolLM2 model once, as the 8-bit GGUF file that llama.cpp and Ollama read."""

from collections.abc import Callable
from pathlib import Path

from huggingface_hub import hf_hub_download

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.local_model.convert import convert
from metacog_core.runs.local_model.programs import CACHE


def find_weights(model: str, tell: Callable[[str], None]) -> Path:
    converted = CACHE / f"{model}-q8_0.gguf"
    if converted.exists():
        return converted
    try:
        return Path(hf_hub_download(f"HuggingFaceTB/{model}-GGUF", converted.name.lower()))
    except OSError:
        tell("No ready GGUF file can be had, so the original weights are converted.")
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        convert(lambda name: Path(hf_hub_download(f"HuggingFaceTB/{model}", name)), converted)
    except OSError as error:
        raise MetacogError(
            f"{model} could not be fetched from Hugging Face. Check the connection and the free "
            f"space in {CACHE}, and try again. The cause was: {error}"
        ) from error
    return converted
