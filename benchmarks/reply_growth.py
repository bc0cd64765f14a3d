"""How the time to read and grade a reply grows with its length.

Each kind of reply repeats a piece of text that is awkward for some reader. It is read at one
length and at eight times that length. A ratio near 8 is linear, and a ratio near 64 is quadratic.

    python -m benchmarks.reply_growth
"""

import time
from contextlib import suppress
from functools import partial

from metacog_core.replies import distribution, reading
from metacog_core.replies.letter_position import position_of_letter
from metacog_core.replies.matching import matches
from metacog_core.replies.normal_form import typed, words
from metacog_core.replies.unreadable import UnreadableReplyError

SHORT, LONG = 4_000, 32_000
OPTIONS = ["Oslo", "Lima", "Cairo", "Hanoi"]
PIECES = [
    *["The city lies on the coast. ", "Lima ", "B. ", "a", "9", "1,", "1.", "- ", "(", " (a", "$"],
    *["Answer: ", "Answer: Lima\n", "Answer:\n", "the answer is ", "#### 1\n", "\n", " \n", "*"],
    *["Confidence ", "Confidence: 9%\n", "Probability: 0.5\n", "I am 90% sure. ", "Lima, 90%\n"],
    *["<think>", "</think>", "<answer>", "</answer>", "<b>", "\\boxed{", "\\boxed{1} ", "\\frac{"],
    *["\\", "{", '{"a": ', '{"answer": 1}', "{answer: a,", "{'answer': 'a'}", '"', "確信度", "²"],
    *["Decision: bet\n", "A: 10%\n", "Guess: a\n"],
]


def read_every_way(reply: str) -> None:
    typed.cache_clear()
    words.cache_clear()
    for read in (
        reading.read_reply,
        partial(reading.read_answer, options=OPTIONS),
        reading.read_confidence,
        reading.read_ratings,
        reading.read_decision,
        distribution.read_guesses,
        partial(distribution.read_option_probabilities, options=OPTIONS),
        position_of_letter,
    ):
        with suppress(UnreadableReplyError):
            read(reply)
    matches(reply, ["42"])


def seconds(piece: str, length: int) -> float:
    body = piece * (length // len(piece))
    start = time.process_time()
    read_every_way(body)
    read_every_way(f"So {body}\nConfidence: 90%")
    return time.process_time() - start


def main() -> None:
    print(f"{'repeated text':32}{'seconds':>8}{'ratio':>8}")
    seconds("{answer: a}\nConfidence: 9% ", 100)  # Patterns are compiled on first use.
    ratios = []
    for piece in PIECES:
        short, long = seconds(piece, SHORT), seconds(piece, LONG)
        ratios.append(long / short)
        print(f"{piece!r:32}{long:8.2f}{ratios[-1]:8.1f}", flush=True)
    print(f"{LONG // SHORT} times the length took at most {max(ratios):.1f} times as long.")


if __name__ == "__main__":
    main()
