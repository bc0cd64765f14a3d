"""The ways of asking a model for its answer and its confidence.

Every command imports these modules, to build the options of `metacog run`. The readers of replies
are slow to load, so they are imported inside the functions that use them.
"""

from metacog_core.runs.protocols import (
    betting,
    logprob,
    per_option,
    pre_post,
    sampling,
    single,
    two_turn,
)
from metacog_core.runs.protocols.protocol import Protocol

PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol
    for protocol in (
        single.PROTOCOL,
        pre_post.PROTOCOL,
        two_turn.PROTOCOL,
        logprob.PROTOCOL,
        sampling.PROTOCOL,
        per_option.PROTOCOL,
        betting.BET,
        betting.BET_FIRST,
    )
}
