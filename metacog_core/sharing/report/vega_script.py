"""The JavaScript that draws a report's charts, bundled into one script."""

import functools
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor

import altair as alt

_PROGRAM = """
import sys, vl_convert
script = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", sys.argv[1])
sys.stdout.buffer.write(script.encode())
"""


@functools.cache
def vega_script() -> Future[str]:
    """Bundling holds the interpreter for seconds, so another process does it in the meantime."""
    return ThreadPoolExecutor(1).submit(_bundled)


def _bundled() -> str:
    command = [sys.executable, "-P", "-c", _PROGRAM, alt.SCHEMA_VERSION.rpartition(".")[0]]
    return subprocess.check_output(command).decode().replace("</script", "<\\/script")
