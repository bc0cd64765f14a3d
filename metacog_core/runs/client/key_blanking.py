"""Blanks the API key wherever a server repeats it, however it is escaped."""

import functools
import html.entities
import re
from typing import Any

from metacog_core.domain.phrases import valid_text

# Shorter keys are placeholders such as "ollama", and blanking those would damage replies.
_SHORTEST_SECRET = 8


class KeyBlanker:
    def __init__(self, key: str) -> None:
        is_secret = len(key) >= _SHORTEST_SECRET
        self._key = re.compile("".join(map(_spellings, key)), re.I) if is_secret else None

    def blank(self, value: Any) -> Any:
        """A copy of a JSON value without the key, and without text that UTF-8 cannot store."""
        if isinstance(value, dict):
            return {self.blank(name): self.blank(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.blank(item) for item in value]
        if not isinstance(value, str):
            return value
        text = valid_text(value)
        return self._key.sub("[API key]", text) if self._key else text


@functools.cache
def _spellings(character: str) -> str:
    """A pattern for one character: plain, or escaped once or more for a URL, JSON or HTML."""
    code = ord(character)
    names = [name for name, text in html.entities.html5.items() if text == character]
    entities = [f"#0*{code};?", f"#x0*{code:x};?", *sorted(names, reverse=True)]
    spellings = [
        f"%(?:25){{0,3}}{code:02x}",
        rf"\\{{1,8}}(?:u00|x){code:02x}",
        f"&(?:amp;){{0,3}}(?:{'|'.join(entities)})",
        re.escape(character) if character.isalnum() else rf"\\{{0,7}}{re.escape(character)}",
        # A server that decodes the key as a form field turns each plus into a space.
        *([" ", "%20"] if character == "+" else []),
    ]
    return f"(?:{'|'.join(spellings)})"
