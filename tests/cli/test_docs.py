"""The manual against the product. `test_docs_examples.py` runs what it shows."""

import posixpath
import re

import pytest

import metacog_core as mc
from metacog_core.cli import main
from metacog_core.domain.trials import ROLES
from metacog_core.measures.catalogue import MEASURES
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.runtime.bundled_files import BUILT_IN
from tests.conftest import ROOT
from tests.support.generated_files import current_texts, menu_paths
from tests.support.manual import PAGES, anchors, links

COMMANDS = {name: main.get_command(None, name) for name in main.list_commands(None)}
PARAMETERS = [parameter for command in COMMANDS.values() for parameter in command.params]
EVERYTHING = "".join(PAGES.values())


def test_every_measure_role_protocol_sample_command_and_public_name_is_in_the_manual():
    flags = {flag for p in PARAMETERS for flag in p.opts if flag.startswith("--")}
    for text, names in (
        (PAGES["docs/measures.md"], MEASURES),
        (PAGES["docs/data.md"], [*ROLES, *BUILT_IN]),
        (PAGES["docs/runs.md"], PROTOCOLS),
        (PAGES["docs/scripting.md"], [*COMMANDS, *mc.__all__]),
        (EVERYTHING, flags),
    ):
        assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_every_flag_in_the_manual_exists():
    ours = {flag for p in PARAMETERS for flag in (*p.opts, *p.secondary_opts)}
    # Click's own, a prefix, and those of Streamlit, Inspect and lm-evaluation-harness.
    others = {"--help", "--no-", "--server", "--logprobs", "--log_samples"}
    assert set(re.findall(r"`(--[a-z][\w-]*)", EVERYTHING)) - ours - others == set()


def test_every_way_through_the_menu_exists():
    ways = {
        " → ".join(path[start:end])
        for path in menu_paths().values()
        for start, end in ((0, 2), (0, 3), (1, 3))
    }
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(EVERYTHING.split()))
    named = {way for way in bold if "→" in way}
    # The last is a step of the run form.
    assert named - ways == {"Questions → A bank from a file"}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if links(text)])
def test_every_link_leads_to_a_file_and_a_heading(page):
    def leads_somewhere(link):
        file, _, anchor = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), file)) if file else page
        return anchor in anchors(PAGES.get(target, "")) if anchor else (ROOT / target).exists()

    assert [link for link in links(PAGES[page]) if not leads_somewhere(link)] == []


def test_the_index_lists_every_page():
    index = PAGES["README.md"].partition("\n## Manual\n")[2]
    assert set(links(index)) >= {page for page in PAGES if page.startswith("docs/")}


def test_the_generated_files_are_those_of_the_declarations():
    for path, text in current_texts().items():
        assert path.read_text(encoding="utf-8") == text, "run: make manual"
