"""The command that opens the app."""

import click

from metacog_core.cli.output import tell
from metacog_core.resources import APP_FOLDER

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8501]")
@click.option("--host", default=_LOOPBACK[0], show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(port: int | None, host: str, no_browser: bool) -> None:
    """Open the explorer in a browser."""
    from streamlit.web import cli

    # The other settings are in .streamlit/config.toml, which Streamlit finds beside app.py.
    arguments = ["run", str(APP_FOLDER / "app.py"), f"--server.address={host}"]
    arguments += [f"--server.port={port}"] if port else []
    arguments += ["--server.headless=true"] if no_browser else []
    if host not in _LOOPBACK:
        tell(f"Anyone who can reach {host} can change these datasets and spend your API keys.")
        arguments.append("--server.allowedHosts=*")
    cli.main(arguments, prog_name="streamlit")
