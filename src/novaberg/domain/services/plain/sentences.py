"""Cuts a message into the stretches that could each be a request of the person's own."""

import re
from collections.abc import Iterator

from novaberg.domain.services.plain.courtesy import ASKING
from novaberg.domain.services.plain.german import INFINITIVE, STEMS
from novaberg.domain.services.plain.spelling import one_of, pattern

Span = tuple[int, int]

_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^(?:>| {4}|\t)[^\n]*|[\"„“«»][^\"“”«»]*(?:[\"“”«»]|\Z)"
    r"|(?<!\w)['‘‚](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w))*['‘’](?!\w)",
    re.DOTALL | re.MULTILINE,
)
_VERB = one_of(f"""
    add put take remove delete drop cancel move reschedule remind show read create make start set
    schedule clear empty rename restore write note cross push {STEMS}e? nimm lies
""")
_COMMAND = (
    rf"(?:(?:also|then|please|dann|bitte) )*(?:{_VERB} |{ASKING} |what'?s |what is |was steht )"
)
_STARTS_COMMAND = pattern(rf"\s*(?:(?:and|und|oh|ach),? )*{_COMMAND}")
_SENTENCE_END = re.compile(r"[.!?…]+(?=\s|\Z)|\n")
_DOT_GOES_ON = pattern(
    r"(?:\b(?:dr|mrs?|ms|prof|st|ca|bzw|nr|[ap]\.m|z\. ?b|fr|hr|mo|di|mi|sa|jan|feb|aug|sept?"
    r"|o[ck]t"
    r"|nov|de[cz])|\b(?:am|de[mnr]|zum|vom|bis|auf|\w+tag,?) \d\d?|\d\.\d\d?)$"
)
_MONTH = pattern(r" (?:jan|feb|mär|apr|mai|ju[nl]i|aug|sep|okt|nov|dez)")
_JOINT = pattern(
    rf"(?:,? (?:and|und|then|dann) |[,;] | [–—-] )(?={_COMMAND})"
    r"|, (?=(?:we|i)(?:'re|'m|'ve| are| am)? (?:ran out|run out|(?:almost )?out|sick|ill"
    r"|can't make it|already (?:got|have|bought))\b"
    r"|(?:der|die|das|wir|ich) (?:ist alle|sind alle|ist leer|haben keine?n?|bin krank"
    r"|habe? ich schon|fällt aus)\b)"
    rf"|\b{INFINITIVE}(?P<after_verb>,? und )"
)
_TIME_BEFORE_REMINDER = pattern(
    r"(?:to(?:morrow|day|night)|in|at|on|next|\w+day)\b[^,]*, remind me "
)
# "Remind me to call Bo and cancel the dentist" cancels nothing now.
_REMINDER = pattern(r"\bremind(?:er| me)\b.* to ")
_MORE_OF_THE_TASK = pattern(
    rf",? (?:and|then) (?!remind|set an? reminder|(?:add|put) .*(?:list|calendar)){_VERB} "
)
_LONGEST_ABBREVIATION = 16  # characters


def without_quotations(text: str) -> str:
    """The same length, with everything quoted blotted out."""
    return _QUOTED.sub(lambda quoted: "§" * len(quoted[0]), text)


def starts_command(masked: str, start: int) -> bool:
    return _STARTS_COMMAND.match(masked, start) is not None


def sentence_spans(masked: str) -> Iterator[Span]:
    start = 0
    for mark in _SENTENCE_END.finditer(masked):
        if mark[0] == "." and _goes_on(masked, mark.start()):
            continue
        yield from _trimmed(masked, start, mark.end())
        start = mark.end()
    yield from _trimmed(masked, start, len(masked))


def clause_spans(masked: str, sentence: Span) -> Iterator[Span]:
    """Cuts where a new command begins. The joining word goes with that command."""
    start, end = sentence
    for joint in _JOINT.finditer(masked, start, end):
        cut = joint.start("after_verb") if joint["after_verb"] else joint.start()
        if _TIME_BEFORE_REMINDER.match(masked, start) and start == sentence[0] and joint[0] == ", ":
            continue
        if _REMINDER.search(masked, start, cut) and _MORE_OF_THE_TASK.match(masked, cut):
            continue
        cut += masked[cut] in ",;"
        yield from _trimmed(masked, start, cut)
        start = cut
    yield from _trimmed(masked, start, end)


def _goes_on(masked: str, dot: int) -> bool:
    if _MONTH.match(masked, dot + 1) and masked[dot - 1].isdigit():
        return True
    shortened = _DOT_GOES_ON.search(masked, max(0, dot - _LONGEST_ABBREVIATION), dot)
    return shortened is not None and not starts_command(masked, dot + 1)


def _trimmed(masked: str, start: int, end: int) -> Iterator[Span]:
    text = masked[start:end]
    if text.strip():
        yield start + len(text) - len(text.lstrip()), start + len(text.rstrip())
