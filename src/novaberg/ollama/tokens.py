"""A token estimate that needs no tokenizer and errs on the high side."""

import math
import string

MESSAGE_FRAME_TOKENS = 6
TOKENS_PER_SMALL_LETTER = 0.42
TOKENS_PER_SPACE = 0.4

_SMALL_LETTERS = string.ascii_lowercase.encode()


def estimate_tokens(text: str) -> int:
    """Tokens that `text` takes as one chat message, the template's frame included."""
    data = text.encode(errors="replace")
    spaces = data.count(b" ")
    other = len(data.translate(None, _SMALL_LETTERS)) - spaces
    small = len(data) - spaces - other
    weight = small * TOKENS_PER_SMALL_LETTER + spaces * TOKENS_PER_SPACE + other
    return MESSAGE_FRAME_TOKENS + math.ceil(weight)
