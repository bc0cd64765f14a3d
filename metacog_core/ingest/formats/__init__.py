"""Reads a file of any format as tables of text. The format is recognised by the file's content."""

from collections.abc import Sequence
from contextlib import suppress

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import SourceFile
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.formats import (
    delimited,
    inspect_log,
    json_table,
    parquet,
    unsupported,
    workbook,
)
from metacog_core.ingest.formats.content import Content
from metacog_core.ingest.formats.file_format import OpenFile
from metacog_core.ingest.formats.text import encoding_name, lines_and_codec
from metacog_core.ingest.table import Table

# The first format that recognises a file reads it.
FORMATS = (
    inspect_log.FORMAT,
    workbook.FORMAT,
    parquet.FORMAT,
    unsupported.FORMAT,
    json_table.FORMAT,
    delimited.FORMAT,
)
EXTENSIONS = {".gz", *(extension for known in FORMATS for extension in known.extensions)}


def read_file(
    file: SourceFile,
    sheets: Sequence[str] = (),
    encoding: str | None = None,
    *,
    is_one_of_several: bool = False,
    trials_at: str | None = None,
) -> list[Table]:
    """One table, or one for each chosen sheet of a workbook.

    One of several files ignores `encoding` if it is Unicode, and the `sheets` that it lacks.
    """
    try:
        with limits.within_memory():
            opened = OpenFile(Content(file), sheets, encoding, is_one_of_several, trials_at)
            found = next(known for known in FORMATS if known.recognises(opened))
            notes = opened.text.notes if found.is_text else []
            return [table.noting(*notes) for table in found.read(opened)]
    except QuestionError:
        raise
    except (MetacogError, OSError) as error:
        raise cannot_read(file, error) from None


def cannot_read(file: SourceFile, error: MetacogError | OSError) -> MetacogError:
    """The error, with the name of the file that it is about."""
    start = f"Cannot read {quoted(file.name)}."
    if isinstance(error, OSError):
        return MetacogError(f"{start} {error.strerror or error}.")
    error.args = (f"{start} {error.message}",)
    return error


def guessed_encoding(file: SourceFile) -> str | None:
    """The name of the encoding that is guessed for a file, or None if no encoding applies to it."""
    with suppress(MetacogError, OSError):  # Reading the file reports these.
        opened = OpenFile(Content(file))
        if not any(known.recognises(opened) for known in FORMATS if not known.is_text):
            _, codec = lines_and_codec(opened.content)
            return encoding_name(codec) if codec else "unknown"
    return None
