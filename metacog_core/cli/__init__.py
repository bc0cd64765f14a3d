"""The `metacog` command. Each command imports what it needs when it runs, to start quickly."""

import gc
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import click

from metacog_core.analyses.catalogue import SUMMARIES, analysis_named, command_name
from metacog_core.cli import app, datasets, local_model, prepare, run, sharing, workspace
from metacog_core.cli.output import tell, writing_to_standard_output
from metacog_core.cli.windows import survive_narrow_encodings, with_files_expanded
from metacog_core.domain.errors import MetacogError
from metacog_core.runtime.progress import listening

_ANALYSIS_OF_COMMAND = {command_name(name): name for name in SUMMARIES}


class _Commands(click.Group):
    """The command of an analysis is made from its record, which is imported only when it runs."""

    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        survive_narrow_encodings()
        # Click expands wildcards only in the words that it takes from sys.argv itself.
        words = sys.argv[1:] if args is None else args
        click_prints = not {"-h", "--help", "--version"}.isdisjoint(words)
        try:
            with writing_to_standard_output() if click_prints else nullcontext():
                return super().main(words, *others, **options)
        except MetacogError as error:
            tell(f"Error: {error}")
            sys.exit(2)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        return name, command, list(with_files_expanded(command, words)) if command else words

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_ANALYSIS_OF_COMMAND])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _ANALYSIS_OF_COMMAND:
            return super().get_command(ctx, cmd_name)
        from metacog_core.cli.analysis_commands import command_for

        return command_for(analysis_named(_ANALYSIS_OF_COMMAND[cmd_name]))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        analyses = [(command, SUMMARIES[name]) for command, name in _ANALYSIS_OF_COMMAND.items()]
        others = [(name, command.get_short_help_str(80)) for name, command in self.commands.items()]
        for title, rows in (("Commands", others), ("Analyses", analyses)):
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        # Importing pandas makes many objects and no garbage. Looking for garbage among them took
        # a tenth of a command's time.
        gc.set_threshold(100_000)
        with listening(lambda share, doing: tell(f"{doing}: {share:.0%}"), every=2):
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[
        app.app,
        datasets.import_files,
        datasets.remap,
        datasets.dataset_files,
        datasets.datasets,
        datasets.simulate,
        prepare.prepare,
        run.run,
        local_model.local_model,
        sharing.report,
        sharing.bundle,
        sharing.unbundle,
        *workspace.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="metacog-explorer")
def main() -> None:
    """Explore whether people and language models know when they are right.

    A SOURCE is a dataset's name, a file or a folder of files; files are read without being stored.
    METACOG_HOME names the workspace.
    """
