"""Cuts a reply into sentences a character at a time, so that no cutting of tokens can matter."""

import re
from dataclasses import dataclass

from novaberg.domain.checks.dates import is_month, is_weekday

# Stands in for each character of a quotation or of code.
HIDDEN = "\ufffc"

_QUOTES = {'"': '"”“', "„": '“”"', "“": '”"', "«": "»", "»": "«", "‚": "‘’", "‘": "’", "`": "`"}
_FENCES = ("```", "~~~")
_FENCE_LENGTH = 3
# Enough to see an abbreviation, or a number and the word before it.
_LOOK_BACK = 24
_END = re.compile(r"(?:[.!?…][*_)\]\"”“«»’]*|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?)\Z")
_NO_END = re.compile(
    r"(?:\b(?:dr|prof|mrs?|ms|st|nr|ca|bzw|ggf|evtl|inkl|vs|e\.g|i\.e|z|z\. ?b|d|d\. ?h)"
    r"|(?:\A\s*|\b(?:der|die|das|dein|deine|deinen|zum) )\d\d?)\.\Z",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?:(\d)|\b([^\W\d_]{2,4})|\b[ap]\.m)\.\Z")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str  # with the space or line break that ended it
    spoken: str  # as long as `text`, with quotations and code hidden


class Splitter:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.spoken: list[str] = []
        # Where the sentence ends unless the next word goes on with it, as in "3. Januar".
        self.doubtful_end: int | None = None
        self._closers = ""
        self._line_start = ""
        self._in_fence = False
        self._in_block_quote = False

    def push(self, character: str) -> list[Sentence]:
        """The sentences that this character completes."""
        done = [] if character.isalpha() else self._settle_doubt(character)
        hidden = self._hides(character)
        may_end = character.isspace() and not hidden and self.doubtful_end is None
        tail = "".join(self.text[-_LOOK_BACK:]) if may_end else ""
        self.text.append(character)
        self.spoken.append(HIDDEN if hidden else character)
        if character == "\n":
            done.append(self._cut(len(self.text)))
        elif _END.search(tail) and not _NO_END.search(tail):
            last = _LAST_WORD.search(tail)
            if last and (not last[2] or is_month(last[2]) or is_weekday(f"{last[2]}.")):
                self.doubtful_end = len(self.text)
            else:
                done.append(self._cut(len(self.text)))
        return done

    def finish(self) -> list[Sentence]:
        done = self._settle_doubt("\n")
        return [*done, self._cut(len(self.text))] if self.text else done

    def _settle_doubt(self, following: str) -> list[Sentence]:
        end, self.doubtful_end = self.doubtful_end, None
        if end is None:
            return []
        word = "".join(self.text[end:])
        goes_on = word[0].islower() or is_month(word) if word else following.isdigit()
        return [] if goes_on else [self._cut(end)]

    def _cut(self, end: int) -> Sentence:
        sentence = Sentence("".join(self.text[:end]), "".join(self.spoken[:end]))
        del self.text[:end], self.spoken[:end]
        return sentence

    def _hides(self, character: str) -> bool:
        if character == "\n":
            # A stray quotation mark must not switch the checks off for the rest of the reply.
            self._closers, self._line_start, self._in_block_quote = "", "", False
            return False
        if len(self._line_start) < _FENCE_LENGTH:
            self._line_start = (self._line_start + character).lstrip()
            self._in_fence ^= self._line_start in _FENCES
            self._in_block_quote |= self._line_start == ">"
        if self._in_fence or self._in_block_quote:
            return True
        if self._closers:
            if character in self._closers:
                self._closers = ""
            return True
        if character in _QUOTES and not (self.text and self.text[-1].isalnum()):
            self._closers = _QUOTES[character]
        return bool(self._closers)


def split_sentences(reply: str) -> list[Sentence]:
    splitter = Splitter()
    sentences = [sentence for character in reply for sentence in splitter.push(character)]
    return sentences + splitter.finish()
