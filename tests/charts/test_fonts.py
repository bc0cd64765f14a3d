"""A saved figure is drawn with the system's fonts, and never with empty boxes."""

import re
import struct
import sys

import pytest
import vl_convert

import metacog_core as mc
from metacog_core.charts import fonts
from tests.conftest import refusal, run
from tests.support.pages import labelled, open_page, ran, said
from tests.support.pinning import pin
from tests.support.tables import random_trials

# Unicode has not given this code point to a character, so it is missing on every machine.
NO_FONT = "\u0378"
FIX = "sudo apt install fonts-noto-cjk"


@pytest.fixture
def save(write, tmp_path):
    def arguments(label, extension):
        file, out = write(random_trials(agents=[label])), tmp_path / f"figure.{extension}"
        return "metrics", file, "--measures", "accuracy", "--chart", out

    return arguments


def saved(arguments):
    run(*arguments)
    return arguments[-1].read_bytes()


def fonts_in_pdf(text):
    drawn = f'<text y="20" font-family="Liberation Sans">{text}</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9000" height="30">{drawn}</svg>'
    return set(re.findall(rb"/BaseFont /\w+\+(\w+)", vl_convert.svg_to_pdf(svg)))


@pytest.mark.slow
def test_japanese_labels_are_drawn_at_300_dpi(save):
    if fonts_in_pdf("人間") <= fonts_in_pdf("A"):
        pytest.skip("needs a Japanese font, such as Debian's fonts-noto-cjk")
    # Without a font for them, any two characters would be the same two empty boxes.
    png = saved(save("人間", "png"))
    assert png != saved(save("機械", "png"))
    (pixels_per_metre,) = struct.unpack_from(">I", png, png.index(b"pHYs") + 4)
    assert round(pixels_per_metre * 0.0254) == 300
    japanese, latin = (saved(save(label, "pdf")) for label in ("人間", "AB"))
    assert japanese.count(b"/BaseFont") > latin.count(b"/BaseFont")
    assert b"Serif" not in japanese


@pytest.mark.parametrize("extension", ["png", "pdf"])
def test_the_command_names_a_character_without_a_font_and_the_fix(save, extension):
    message = refusal(*(arguments := save(f"Café {NO_FONT}", extension)))
    assert f"characters such as “{NO_FONT}”, so" in message
    assert FIX in message
    assert not arguments[-1].exists()


def test_an_svg_needs_no_font(save):
    assert f"人間{NO_FONT}".encode() in saved(save(f"人間{NO_FONT}", "svg"))


@pytest.mark.parametrize("settings", [{}, {"scale_factor": 2}])
def test_python_says_the_same(tmp_path, settings):
    chart = mc.chart(mc.scatter("Simulated sample"), title=NO_FONT)
    with pytest.raises(mc.MetacogError, match=FIX):
        chart.save(tmp_path / "figure.png", **settings)


def figure_formats(app):
    return {button.label for button in app.get("download_button")} & {"PNG", "SVG", "PDF"}


@pytest.mark.slow
def test_a_page_its_editor_and_a_pin_explain_in_place_of_the_download(write):
    run("import", write(random_trials(agents=["A", NO_FONT])), "--name", "odd")
    pin("odd", "A figure", figure={"colour": "agent"}, measures=["auroc"])
    page = open_page("scatter", data="odd")
    editing = ran(labelled(open_page("scatter", data="odd").button, "Edit figure").click())
    for app in (page, editing, open_page("pins")):
        assert FIX in said(app.warning)
        assert figure_formats(app) == {"SVG"}


def test_text_that_only_a_tooltip_shows_needs_no_font(write):
    trials = random_trials(agents=["A"])
    trials["item"] = trials["item"].astype(str) + NO_FONT
    run("import", write(trials), "--name", "odd")
    assert fonts.may_lack_fonts(mc.chart(mc.scatter("odd")).to_dict())
    assert figure_formats(open_page("scatter", data="odd")) == {"PNG", "SVG", "PDF"}


def test_the_converters_own_font_has_every_character_that_is_not_checked():
    unchecked = fonts._UNUSUAL.sub("", "".join(map(chr, range(sys.maxunicode))))
    letters = [one for one in unchecked if one.isprintable() and one not in "<&"]
    assert fonts_in_pdf("".join(letters)) == {b"LiberationSans"}
    assert fonts._picture(NO_FONT) not in map(fonts._picture, letters)
