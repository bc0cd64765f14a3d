"""The logo, and the style rules and the script that Streamlit has no setting for."""

from importlib import resources
from importlib.resources.abc import Traversable

_FILES = resources.files(__package__)
_CLICKS = _FILES.joinpath("clicks.js").read_text(encoding="utf-8")
CLICK_SCRIPT = f"<script>{_CLICKS}</script>"

_MARK = (
    '<g stroke-width="5" stroke-linecap="round"><path d="M4 16 28 28" stroke="#E69F00"/>'
    '<path d="M4 16 28 4" stroke="#0072B2"/></g>'
)
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} 32" width="{0}" height="32">{1}</svg>'
)
_NAME = (
    '<text x="40" y="24" font-family="sans-serif" font-size="23" fill="#2f8fcc">'
    "Metacog Explorer</text>"
)
ICON, LOGO = _SVG.format(32, _MARK), _SVG.format(260, _MARK + _NAME)


def _as_style(*files: Traversable) -> str:
    return f"<style>{''.join(file.read_text(encoding='utf-8') for file in files)}</style>"


# Streamlit changes many elements' classes on each run. A rule with `:has()` on `body` or `div`, or
# with `[class*=…]` before a common element, then makes the browser restyle the whole page.
_RULES = sorted(_FILES.joinpath("style_rules").iterdir(), key=lambda file: file.name)
WITH_SIDEBAR = _as_style(*_RULES)
WITHOUT_SIDEBAR = _as_style(*_RULES, _FILES.joinpath("without_sidebar.css"))
PRESENTING = _as_style(_FILES.joinpath("presenting.css"))
