"""The error for a reply that cannot be scored."""

CUT_OFF = "cut off at the token limit"


class UnreadableReplyError(Exception):
    """The message is the reason, which is stored with the unscored trial."""
