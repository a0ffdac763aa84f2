"""Keeps a model's own markup out of what it reads and out of what it says."""

import re

# Ollama tokenizes the rendered template as one string, so a control token in a message would end
# the turn or open a new one.
_CONTROL_TOKEN_START = re.compile(
    r"""
      <(?= [|｜][^\s<>]{1,60}>                    # <|im_end|>, <|turn>
         | \w{1,40}\|>                            # <turn|>
         | (?:start|end)_of_\w{1,20}>
         | /?(?:s|bos|eos|think|tool_call|tool_response)>
         | </?SYS>> )
    | \[(?= /?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]{1,12}|ARGS|IMG)\]
          | img-\d{1,9}\] )
    """,
    re.VERBOSE,
)

_THOUGHT_OPENERS = ("<think>", "[THINK]", "<|channel>")
_THOUGHT_CLOSERS = ("</think>", "[/THINK]", "<channel|>")
_THOUGHT_TAGS = _THOUGHT_OPENERS + _THOUGHT_CLOSERS
_THOUGHT_TAG = re.compile("|".join(map(re.escape, _THOUGHT_TAGS)))
_UNFINISHED_TAG = re.compile(
    "(?:{})\\Z".format(
        "|".join(re.escape(tag[:end]) for tag in _THOUGHT_TAGS for end in range(1, len(tag)))
    )
)


def defuse(text: str) -> str:
    """Turn chat-template control tokens into plain text, by a space after their bracket."""
    return _CONTROL_TOKEN_START.sub(r"\g<0> ", text)


class ThoughtFilter:
    """Removes reasoning blocks from a stream whose pieces may split a tag anywhere."""

    def __init__(self) -> None:
        self._said: list[str] = []
        self._held = ""
        self._thinking = False
        self.began_in_thought = False
        """A block closed that never opened: the template had opened it for the model."""

    @property
    def text(self) -> str:
        return "".join(self._said).rstrip()

    def feed(self, piece: str) -> str:
        """The part of the stream that has now become safe to show."""
        rest = self._held + piece
        shown = ""
        while tag := _THOUGHT_TAG.search(rest):
            shown += self._say(rest[: tag.start()])
            opens = tag.group() in _THOUGHT_OPENERS
            if not opens and not self._thinking:
                self.began_in_thought = True
                self._said.clear()
                shown = ""
            self._thinking = opens
            rest = rest[tag.end() :]
        unfinished = _UNFINISHED_TAG.search(rest)
        self._held = unfinished.group() if unfinished else ""
        return shown + self._say(rest.removesuffix(self._held))

    def finish(self) -> str:
        """What was held back as the possible start of a tag."""
        held, self._held = self._held, ""
        return self._say(held)

    def _say(self, text: str) -> str:
        if not self._said:
            text = text.lstrip()
        if self._thinking or not text:
            return ""
        self._said.append(text)
        return text
