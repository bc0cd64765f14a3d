"""Finds a model server on the PATH, or installs it from conda-forge."""

import shutil
import subprocess
import sys

import platformdirs

from metacog_core.domain.errors import MetacogError

CACHE = platformdirs.user_cache_path("metacog-explorer")


def find_program(program: str, package: str) -> str:
    folder = CACHE / package
    installed = folder / "bin" / program
    if found := shutil.which(program) or shutil.which(installed):
        return found
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    advice = f"Install {package} yourself, so that {program} is on the PATH"
    if conda is None:
        raise MetacogError(f"{program} was not found. {advice}, or install micromamba to fetch it.")
    build = f"{package}=*=cpu*" if sys.platform == "linux" else package
    channel = ["--override-channels", "-c", "conda-forge"]
    if subprocess.run([conda, "create", "-q", "-y", "-p", folder, *channel, build]).returncode:
        raise MetacogError(f"{package} could not be installed from conda-forge. {advice}.")
    return str(installed)
