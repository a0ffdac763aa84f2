"""What the person has newly said, in the whole chat that a front end sends with each request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from novaberg.domain.events.envelope import Observer
from novaberg.domain.values import Value

# SillyTavern's lines. The first kind asks for something other than a reply to the person.
_OTHER_TASK = (
    r"continue (?:your|the|from|where)\b|continue(?=\])|write (?:your next reply from|as\b)"
    r"|impersonate\b|pause (?:your|the) roleplay\b"
    r"|(?:ignore previous instructions\. )?summari[sz]e the (?:most important|story|chat)\b"
)
_BOUNDARY = r"start a new (?:group )?chat\b|example chat\b"
_NUDGE = r"write the next reply\b"
_SUMMARY = r"(?:ignore previous instructions|pause (?:your|the) roleplay)\. summari[sz]e\b"
MAX_CONTROL_CHARACTERS = 2000


def _bracketed(opening: str) -> re.Pattern[str]:
    rest = rf"[^\n]{{0,{MAX_CONTROL_CHARACTERS}}}"
    return re.compile(rf"^[ \t]*\[(?:{opening}){rest}\][ \t\r]*$", re.I | re.M)


_ASKS_FOR_OTHER = re.compile(rf"^[ \t]*\[(?:{_OTHER_TASK})|^[ \t]*{_SUMMARY}", re.I | re.M)
_BOUNDARY_LINE = _bracketed(_BOUNDARY)
_CONTROL_LINE = _bracketed(f"{_OTHER_TASK}|{_BOUNDARY}|{_NUDGE}")

# Open WebUI's jobs, and what it wraps around the person's words.
_TASK_HEADING = "### Task:"
_JOB_MARKS = ("<chat_history>", "### Output:", "### Guidelines:")
_JOB_OPENINGS = (
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
)
_TOOL_CHOICE = ("Available Tools:", "choose and return the correct tool")
_SOURCES_END = "</context>"
_FILES = ("<attached_files>", "</attached_files>")
_INTERPRETER = "\n#### Code Interpreter\n"
_QUERY = re.compile(r"<user_query>(.*)</user_query>", re.S)


@dataclass(frozen=True, slots=True)
class Sent:
    role: Literal["system", "user", "assistant"]
    text: str


class Spoken(Value):
    role: Observer
    text: str


class Brief(Value):
    """What a front end adds to one turn's prompt. None of it is remembered.

    `instructions` open the prompt; `notes` stand next to the person's words.
    """

    instructions: str = ""
    notes: str = ""
    history: tuple[Spoken, ...] = ()


@dataclass(frozen=True, slots=True)
class Chat:
    """`unanswered` are the person's messages since the last reply; there is at least one."""

    brief: Brief
    unanswered: Sequence[str]


def is_background_job(sent: Sequence[Sent]) -> bool:
    """A title, tags, search queries or the like."""
    last = next((one.text.lstrip() for one in reversed(sent) if one.role == "user"), "")
    if last.startswith(_TASK_HEADING):
        return not _has_sources(last) and any(mark in last for mark in _JOB_MARKS)
    opening, words = _TOOL_CHOICE
    return (
        last.startswith(_JOB_OPENINGS)
        or ("<chat_history>" in last and "</chat_history>" in last)
        or any(one.text.startswith(opening) and words in one.text for one in sent[:1])
    )


def read_chat(sent: Sequence[Sent]) -> Chat | None:
    """None if the request is for something other than a reply to words of the person."""
    since_reply = 1 + max((n for n, one in enumerate(sent) if one.role == "assistant"), default=-1)
    last_said = max((n for n, one in enumerate(sent) if _speech(one)[0]), default=-1)
    if last_said < since_reply or _asks_for_other(sent[last_said:]):
        return None
    # What stands before the last boundary are examples of a style, which nobody said.
    start = max((n for n, one in enumerate(sent) if _BOUNDARY_LINE.search(one.text)), default=0)
    if start > last_said:
        return None
    instructions = [_CONTROL_LINE.sub("", _as_example(one)) for one in sent[:start]]
    notes: list[str] = []
    history: list[Spoken] = []
    unanswered: list[str] = []
    for number, one in enumerate(sent[start:], start):
        words, added = _speech(one)
        if one.role == "system":
            (notes if history or unanswered else instructions).append(
                _BOUNDARY_LINE.sub("", one.text)
            )
        elif number >= since_reply:
            unanswered += filter(None, [words])
            notes.append(added)
        elif text := (words if one.role == "user" else one.text.strip()):
            history.append(Spoken(role=one.role, text=text))
    brief = Brief(instructions=_joined(instructions), notes=_joined(notes), history=tuple(history))
    return Chat(brief, unanswered)


def _asks_for_other(tail: Sequence[Sent]) -> bool:
    """The first of `tail` holds speech, so there only a whole control line counts."""
    first, *rest = tail
    lines = [found[0] for found in _CONTROL_LINE.finditer(first.text)]
    return any(_ASKS_FOR_OTHER.search(text) for text in (*lines, *(one.text for one in rest)))


def _speech(one: Sent) -> tuple[str, str]:
    """The person's own words, and what the front end has put around them."""
    text = one.text.strip()
    if one.role != "user" or _ASKS_FOR_OTHER.match(text):
        return "", ""
    added = []
    if text.startswith(_TASK_HEADING) and _has_sources(text):
        sources, end, text = text.rpartition(_SOURCES_END)
        added.append(sources + end)
        if query := _QUERY.match(text.lstrip()):
            text = text.lstrip()[query.end() :].strip() or query[1]
    if text.lstrip().startswith(_FILES[0]) and _FILES[1] in text:
        files, end, text = text.partition(_FILES[1])
        added.append(files + end)
    text, heading, interpreter = text.partition(_INTERPRETER)
    return _CONTROL_LINE.sub("", text).strip(), _joined([*added, heading + interpreter])


def _has_sources(text: str) -> bool:
    """A job may quote a chat that mentions sources, but it does so within its history."""
    before, found, _ = text.partition("<context>")
    return bool(found) and _SOURCES_END in text and "<chat_history>" not in before


def _as_example(one: Sent) -> str:
    return one.text if one.role == "system" else f"{one.role}: {one.text}"


def _joined(parts: Sequence[str]) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
