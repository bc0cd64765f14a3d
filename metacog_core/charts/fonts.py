"""Finds the characters that no installed font can draw, which a PNG or a PDF would show as boxes.

The converter brings Liberation Sans, and takes other characters from the system's fonts.
"""

import functools
import itertools
import json
import re

from metacog_core.charts.theme import Spec
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed

# Liberation Sans has the characters that this leaves out, so most figures need no test.
_UNUSUAL = re.compile(r"[^\x00-\u017fΑ-ΡΣ-ω\u0400-\u045f–—‘’“”†‡•…′″€←→−√∞≈≠≤≥]")
_IN_NO_FONT = "\U0010ffff"
_MOST_NAMED = 3
_TEXT = re.compile(r"<text .*?</text>", re.DOTALL)
_EAST_ASIAN = re.compile(r"[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
# Those of Linux, macOS and Windows.
_EAST_ASIAN_SANS = "Noto Sans CJK JP, Hiragino Sans, Yu Gothic"


def with_system_fonts(svg: str) -> str:
    """Left to itself, the converter takes any font that has a character, even one with serifs."""

    def with_font(text: re.Match[str]) -> str:
        if not _EAST_ASIAN.search(text[0]):
            return text[0]
        return text[0].replace('font-family="', f'font-family="{_EAST_ASIAN_SANS}, ', 1)

    return _TEXT.sub(with_font, svg)


def require_fonts(svg: str) -> None:
    if missing := _undrawable(svg):
        raise MetacogError(
            f"No font on the computer that runs Metacog Explorer has characters such as "
            f"{listed(missing)}, so a PNG or a PDF would show empty boxes. Install a font that has "
            "them, and start it again. For Japanese, Chinese and Korean on Debian or Ubuntu, run: "
            "sudo apt install fonts-noto-cjk. Or save the figure as SVG, which uses its reader's "
            "fonts."
        )


def may_lack_fonts(spec: Spec) -> bool:
    """Quicker than drawing the chart, but it also counts text that only a tooltip shows."""
    return bool(_undrawable(json.dumps(spec, ensure_ascii=False)))


def _undrawable(text: str) -> list[str]:
    characters = dict.fromkeys(_UNUSUAL.findall(text))
    missing = (one for one in characters if _picture(one) == _picture(_IN_NO_FONT))
    return list(itertools.islice(missing, _MOST_NAMED))


@functools.lru_cache(maxsize=10_000)
def _picture(character: str) -> bytes:
    """The converter does not report a missing character, but it draws the same box for each."""
    import vl_convert

    text = f'<text x="4" y="18" font-size="16" font-family="Liberation Sans">{character}</text>'
    return vl_convert.svg_to_png(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">{text}</svg>'
    )
