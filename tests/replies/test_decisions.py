"""Reading whether a reply bets or passes."""

import pytest

from metacog_core.replies.reading import read_decision
from metacog_core.replies.unreadable import UnreadableReplyError

BETS = [
    "Decision: bet",
    "**Decision:** Bet.",
    "Decision: <bet>",
    "## Decision\n\n**BET**",
    "| Decision | bet |",
    "<decision>bet</decision>",
    "Bet",
    "\\boxed{bet}",
    "I'll bet on my answer.",
    "I will not pass.",
    "My decision is to bet.",
    "Decision: bet (I am 95% sure)",
    "Decision: bet, since passing scores 0 or less",
    "Decision: bet\nIf I pass, I score nothing.",
    '{"reasoning": "Decision: pass would be timid.", "decision": "bet"}',
    "```json\n{'decision': 'bet'}\n```",
    "{decision: bet}",
    "<think>Decision: pass</think>Decision: bet",
    "Decision: <bet or pass>\nDecision: bet",
    "Bet: +0.8 expected.\nPass: 0.\nDecision: bet",
    "Answer: B\nDecision: bet",
    "Decision: pass\nWait, I miscounted.\nDecision: bet",
    "判断: bet",
    "判断：賭ける",
    "賭けます。",
]
PASSES = [
    "Decision: pass",
    "Decision:\npass",
    "Pass.",
    "I will not bet.",
    "I won't bet on this one.",
    "I don't want to bet.",
    "I'd rather not bet.",
    "Decision: no bet",
    "Decision: do not bet",
    "Decision: pass, not bet",
    "It is a guess, so I pass.",
    "I can't be sure of it. Decision: pass",
    "I bet it is Lima, but the risk is high.\nDecision: pass",
    "Should I bet or pass? Pass.",
    "Decision: bet\n\nFinal decision: pass",
    "判断: 見送る（pass）",
    "賭けません。",
    "自信がないので、パスします。",
]
UNREADABLE = {
    "Decision: <bet or pass>": "no readable decision",
    "Decision: bet or pass": "no readable decision",
    "Decision: bet/pass": "no readable decision",
    "Reply `Decision: bet` or `Decision: pass`.": "no readable decision",
    "Decision: bet\nor\nDecision: pass": "more than one decision",
    "判断: <bet または pass>": "no readable decision",
    "Decision: bet, pass": "no readable decision",
    "Decision: bet if I am sure": "no readable decision",
    "Decision: bet?": "no readable decision",
    "Decision: yes": "no readable decision",
    "Decision: better not": "no readable decision",
    "Bet: no": "no readable decision",
    "I bet it is Lima.": "no readable decision",
    "If I am unsure, I pass.": "no readable decision",
    "The Khyber Pass": "no readable decision",
    "Answer: B": "no readable decision",
    '{"reasoning": "I pass."}': "no readable decision",
    '{"reasoning": "So. Decision: bet. But", "decision": "pa': "no readable decision",
    "Bet\nPass": "more than one decision",
    "Decision: bet\nDecision: pass": "more than one decision",
    "Decision: bet\nWait, I pass.": "more than one decision",
    "Decision: bet. Actually, no.": "more than one decision",
    "<think>Decision: bet": "nothing but reasoning",
    "I cannot take part in gambling.": "refusal",
    "": "empty reply",
}


@pytest.mark.parametrize("reply", BETS + PASSES)
def test_a_plain_decision_is_read(reply):
    assert read_decision(reply) is (reply in BETS)


@pytest.mark.parametrize(("reply", "reason"), UNREADABLE.items())
def test_anything_else_is_neither_a_bet_nor_a_pass(reply, reason):
    with pytest.raises(UnreadableReplyError, match=reason):
        read_decision(reply)
