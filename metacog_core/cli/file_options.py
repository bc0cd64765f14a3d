"""The options that say how a file is read."""

from collections.abc import Sequence
from typing import Any

import click

from metacog_core.cli.options import malformed, split, together
from metacog_core.domain.trials import Scale
from metacog_core.ingest.choices import (
    EVERY_TRIAL,
    KEY_KINDS,
    LAYOUTS,
    LOWEST_MEANS,
    MIXED_SCALES,
    PARSING,
    Choices,
)

_TAKEN_AS_GIVEN = (*PARSING, "layout", "correct_if", "mixed_scales", "lowest_means")

reading = together(
    click.option(
        "--map",
        "roles",
        multiple=True,
        metavar="ROLE=COLUMN",
        help="Give a file's column a role; ROLE= leaves the role empty. Repeatable.",
    ),
    click.option("--scale", metavar="LOW:HIGH", help="The ends of a file's confidence scale."),
    click.option(
        "--lowest-means",
        type=click.Choice(LOWEST_MEANS),
        help="Whether the lowest rating in a file means surely wrong, or a guess.",
    ),
    click.option(
        "--chance",
        metavar="2C=0.5,4C=0.25",
        help="Each condition's chance in a file, or one number for all trials.",
    ),
    click.option(
        "--difficulty-order", metavar="EASY,…,HARD", help="A file's levels, from easy to hard."
    ),
    click.option(
        "--key", metavar="FILE", help="An answer key or question bank that grades a file's answers."
    ),
    click.option(
        "--key-is",
        type=click.Choice(KEY_KINDS),
        help="Whether the key gives the right option's text, letter or position.",
    ),
    click.option(
        "--answers-are",
        type=click.Choice(KEY_KINDS),
        help="Whether the answers give an option's text, letter or position.",
    ),
    click.option(
        "--trials-at",
        metavar="PATH",
        help="Where a JSON file holds its trials, as keys joined by dots.  [default: guessed]",
    ),
    click.option(
        "--sheet",
        "sheets",
        multiple=True,
        metavar="NAME",
        help="A workbook's sheet to read, or * for all. Repeatable.",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        help="The encoding of a text file, such as windows-1251.  [default: guessed]",
    ),
    click.option(
        "--layout",
        type=click.Choice(LAYOUTS),
        help="Keep a file's rows as they are, or say whether a rating's row follows its answer.",
    ),
    click.option(
        "--recode",
        multiple=True,
        metavar="ROLE:OLD=NEW,…",
        help="Replace values in a role's column. Nothing after = means missing, and nothing "
        "before it is a blank. Repeatable.",
    ),
    click.option(
        "--correct-if",
        metavar="RULE",
        help="Grade response against stimulus: equal, order, reverse-order, sign, reverse-sign "
        "or within:NUMBER. For a column of grades: at-least:NUMBER or at-most:NUMBER.",
    ),
    click.option(
        "--mixed-scales",
        type=click.Choice(MIXED_SCALES),
        help="What to do where part of the confidence is on another scale.",
    ),
    click.option("--fresh", is_flag=True, help="Ignore the choices remembered for this header."),
)


def read_choices(options: dict[str, Any]) -> Choices:
    roles = {}
    for text in options["roles"]:
        role, equals, column = text.partition("=")
        if not equals:
            raise malformed("--map", text, "confidence=Rating")
        roles[role.strip().lower()] = column.strip() or None
    try:
        low, high = map(float, options["scale"].split(":")) if options["scale"] else (None, None)
    except ValueError:
        raise malformed("--scale", options["scale"], "0:100") from None
    try:
        pairs = (pair.rpartition("=") for pair in split(options["chance"] or ""))
        chance = {condition or EVERY_TRIAL: float(value) for condition, _, value in pairs}
    except ValueError:
        raise malformed("--chance", options["chance"], "2C=0.5,4C=0.25") from None
    return Choices(
        roles=roles,
        scale=None if low is None or high is None else Scale(low, high),
        chance=chance,
        recode=_recodings(options["recode"]),
        difficulty_order=tuple(split(options["difficulty_order"] or "")),
        **{name: options[name] for name in _TAKEN_AS_GIVEN},
    )


def _recodings(texts: Sequence[str]) -> dict[str, dict[str, str]]:
    recode: dict[str, dict[str, str]] = {}
    for text in texts:
        role, _, listing = text.partition(":")
        changes = [change.rpartition("=") for change in split(listing)]
        if not changes or not all(equals for _, equals, _ in changes):
            raise malformed("--recode", text, "correct:0.5=0,-1=")
        recode.setdefault(role.strip().lower(), {}).update(
            (old.strip(), new.strip()) for old, _, new in changes
        )
    return recode
