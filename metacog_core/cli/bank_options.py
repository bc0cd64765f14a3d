"""The options of `metacog run` that read the banks and choose the questions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from metacog_core.cli.options import malformed, split, together
from metacog_core.cli.output import tell
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.ingest.choices import KEY_KINDS
from metacog_core.runs.banks.bank import Bank, Question
from metacog_core.runs.banks.choosing import (
    choose_questions,
    default_formats,
    filtered,
    in_languages,
    unasked,
)

if TYPE_CHECKING:
    from metacog_core.runs.banks.records import BankFile
    from metacog_core.runs.banks.roles import Roles
    from metacog_core.runs.plan import Plan

bank_options = together(
    click.option(
        "--bank",
        multiple=True,
        metavar="FILE",
        help="A file of questions, or a folder of them. Repeatable.  [default: built-in]",
    ),
    click.option(
        "--map",
        "bank_roles",
        multiple=True,
        metavar="ROLE=COLUMN",
        help="Give a bank's column a role, such as question, answer, options or language. "
        "ROLE= leaves the role empty. Repeatable.",
    ),
    click.option(
        "--key-is",
        type=click.Choice(KEY_KINDS),
        help="How the bank's keys pick an option: by its text, letter or position from 0 or 1.",
    ),
    click.option("--keep-order", is_flag=True, help="Show the options in the bank's own order."),
    click.option(
        "--encoding", metavar="NAME", help="The bank's, such as cp1251.  [default: guessed]"
    ),
    click.option("--category", metavar="A,B", default="", help="Only these categories."),
    click.option("--level", metavar="1,2", default="", help="Only these difficulty levels."),
    click.option("--limit", type=int, help="A balanced subset of this many questions."),
    click.option(
        "--formats",
        metavar="OP,2C,4C,MC",
        help="Open, two options, four, or all of a question's own.  "
        "[default: those of OP, 2C and 4C that the bank and protocol allow]",
    ),
)
_ONLY_WITH_BANK = {
    "bank_roles": "--map",
    "key_is": "--key-is",
    "keep_order": "--keep-order",
    "encoding": "--encoding",
}


def chosen_questions(
    options: Mapping[str, Any],
    *,
    needs_options: bool,
    languages: Sequence[str],
    seed: int,
    earlier: "Plan | None",
) -> tuple[Bank, list[Question], list[str]]:
    """The bank, the questions to ask and their formats."""
    bank = _bank(options, earlier)
    formats = list(dict.fromkeys(split((options["formats"] or "").upper())))
    if earlier and not options["bank"]:
        formats = formats or list(earlier.formats)
    formats = formats or default_formats(bank.questions, needs_options=needs_options) or ["2C"]
    wanted = filtered(bank.questions, split(options["category"]), split(options["level"]))
    wanted, untranslated = in_languages(wanted, languages)
    bank = replace(bank, notes=[*bank.notes, *untranslated, *unasked(wanted, formats)])
    questions = choose_questions(wanted, formats, limit=options["limit"], seed=seed)
    if not questions:
        # No plan will be made to carry these notes, and they say why.
        tell(*bank.notes)
    return bank, questions, formats


def _bank(options: Mapping[str, Any], earlier: "Plan | None") -> Bank:
    from metacog_core.ingest.paths import load_files
    from metacog_core.runs.banks.combining import combine_banks
    from metacog_core.runs.banks.reading import BankChoices, built_in_bank, read_questions
    from metacog_core.runs.banks.records import open_bank_file
    from metacog_core.runs.design.repeating import bank_of

    if not options["bank"]:
        if given := [flag for name, flag in _ONLY_WITH_BANK.items() if options[name]]:
            raise MetacogError(f"{given[0]} applies to a bank of your own. Name one with --bank.")
        return bank_of(earlier) if earlier else built_in_bank()
    mapped = _mapped(options["bank_roles"])
    names = [name for texts in mapped.values() for text in texts for name in (text, *split(text))]
    files = [
        open_bank_file(file, options["encoding"], names) for file in load_files(options["bank"])
    ]
    choices = (
        BankChoices(roles, options["key_is"], options["keep_order"], is_shared=len(files) > 1)
        for roles in _roles_in_each(files, mapped)
    )
    readings = list(map(read_questions, files, choices))
    return combine_banks(readings, joins_translations=mapped.get("language") != [""]).bank


def _mapped(texts: Sequence[str]) -> dict[str, list[str]]:
    """What each --map gives for each role, before it is looked up in a file."""
    from metacog_core.runs.banks.roles import role_named

    mapped = defaultdict(list)
    for text in texts:
        role, equals, columns = text.partition("=")
        if not equals:
            raise malformed("--map", text, "question=Stem")
        mapped[role_named(role)].append(columns.strip())
    return mapped


def _roles_in_each(files: Sequence["BankFile"], mapped: Mapping[str, list[str]]) -> list["Roles"]:
    """With several banks, a --map holds for those that have its columns."""
    from metacog_core.runs.banks.roles import SEVERAL_COLUMNS, column_named

    roles: list[dict[str, tuple[str, ...]]] = [{} for _ in files]
    for role, texts in mapped.items():
        for text in texts:
            is_found = False
            for file, own in zip(files, roles, strict=True):
                names = [text] if column_named(text, file.columns) else split(text)
                columns = [found for n in names if (found := column_named(n, file.columns))]
                if len(columns) < len(names):
                    continue
                if len(columns) > 1 and role not in SEVERAL_COLUMNS:
                    raise MetacogError(f"The {role} is one column. Give --map {role}= only one.")
                earlier = own.get(role, ()) if role in SEVERAL_COLUMNS else ()
                own[role], is_found = (*earlier, *columns), True
            if not is_found:
                known = dict.fromkeys(column for file in files for column in file.columns)
                raise MetacogError(
                    f"No bank has the column {quoted(text)}, which --map gives for the {role}. "
                    f"Choose among {listed(known, most=40)}."
                )
    return [*roles]
