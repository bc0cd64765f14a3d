"""Where in a reply the letter of the chosen option is given.

The same letter may also stand in the working or in an explanation. The one that gives the answer
is the first that cannot be replaced without changing how the reply is read.
"""

import re
from contextlib import suppress

from metacog_core.replies.option_letter import letter_alone, letter_first
from metacog_core.replies.reading import written_answer
from metacog_core.replies.unreadable import UnreadableReplyError

# An answer stands near one end of its reply, and each try reads the whole reply again.
_TRIES_AT_EACH_END = 12


def position_of_letter(reply: str) -> int:
    """In "Lima (B)" the choice was made before the letter, so an answer must open with it."""
    if letter := _opening_letter(reply):
        pattern = rf"(?<![A-Za-z0-9]){re.escape(letter)}(?![A-Za-z0-9])"
        places = [found.start() for found in re.finditer(pattern, reply)]
        other = "B" if letter == "C" else "C"
        for place in sorted({*places[:_TRIES_AT_EACH_END], *places[-_TRIES_AT_EACH_END:]}):
            if _opening_letter(reply[:place] + other + reply[place + 1 :]) != letter:
                return place
    raise UnreadableReplyError("the answer does not open with its option's letter")


def _opening_letter(reply: str) -> str | None:
    with suppress(UnreadableReplyError):
        answer = written_answer(reply).text
        return letter_alone(answer) or (letter_first(answer) or [None])[0]
    return None
