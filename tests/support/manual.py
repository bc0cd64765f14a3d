"""Reading the manual: its pages, and the links, commands and snippets in them."""

import re
import shlex

from tests.conftest import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [
        ROOT / "README.md",
        *sorted(ROOT.glob("docs/*.md")),
        ROOT / "sample_data/README.md",
    ]
}
_BLOCK = r"^```(?P<language>\w*)\n(?P<block>.*?)^```"
_CODE = re.compile(rf"{_BLOCK}|`(?P<span>[^`]+)`", re.DOTALL | re.MULTILINE)


def blocks(text, language):
    return [found["block"] for found in _CODE.finditer(text) if found["language"] == language]


def commands(text):
    """The words after `metacog` of each command, in blocks and in sentences, in their order."""
    lines = []
    for found in _CODE.finditer(text):
        if found["span"]:
            lines.append(found["span"].replace("\n", " "))
        elif found["language"] != "python":
            lines += found["block"].replace("\\\n", " ").splitlines()
    # A backslash that is left separates the folders of a path on Windows.
    shown = (re.match(r"(?:\S*/)?metacog (.+)", line.replace("\\", "/")) for line in lines)
    return [shlex.split(found[1], comments=True) for found in shown if found]


def links(text):
    """The target of each relative link and picture."""
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", _CODE.sub("code", text))


def anchors(text):
    """The anchors that GitHub makes of the headings."""
    prose = re.sub(_BLOCK, "", text, flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
