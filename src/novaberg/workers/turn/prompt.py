"""The responder's prompt, made to fit the model's context.

What stays the same from turn to turn comes first, so that the model server can reuse its work:
persona and summary, then the talk, then what memory adds this time, then the person's words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from novaberg.domain.front_ends import Spoken
from novaberg.ollama.connectors import Role
from novaberg.ollama.gateway import ChatMessage
from novaberg.ollama.tokens import estimate_tokens
from novaberg.readmodels.messages import Message
from novaberg.workers.calls import quoted
from novaberg.workers.excerpts import shortened
from novaberg.workers.turn.lines import clock_line, entry_lines, fact_lines, memory_lines
from novaberg.workers.turn.options import reply_tokens
from novaberg.workers.turn.state import Line, Turn

# Below this budget a model is also too weak to pick the answer out of a long prompt.
SMALL_BUDGET_TOKENS = 4000
# A front end's instructions and notes come off the budget first.
BRIEF_SHARE = 0.45
# The most that each part may take of the budget. The person's words get all that is left.
SUMMARY_SHARE = 0.08
HISTORY_SHARE = 0.3
FACTS_SHARE = 0.1
TIMELINE_SHARE = 0.05
MEMORIES_SHARE = 0.2
ONE_MEMORY_SHARE = 0.06
# More history than this slows a CPU down by more than it adds.
MAX_HISTORY_TOKENS = 8000
TOKENS_PER_ENTRY = 8
MAX_FACTS = 30
MAX_FACTS_FOR_SMALL_MODELS = 6

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Prompt:
    """`sources` are the keys of everything that it quotes."""

    messages: list[ChatMessage]
    recalled: tuple[UUID, ...]
    facts: tuple[UUID, ...]
    sources: set[UUID]


def is_small(turn: Turn) -> bool:
    gateway = turn.backend.gateway
    return gateway.prompt_budget(Role.CHAT, gateway.connector.reply_tokens) < SMALL_BUDGET_TOKENS


def quoted_history(turn: Turn) -> list[Message]:
    """The messages that the prompt shows as the talk. Recall is free to find the others."""
    history = _history(turn)
    texts = {entry.text for entry in history}
    stored = [entry for entry in history if isinstance(entry, Message)]
    return stored + [message for message in turn.on_screen if message.text in texts]


def _history(turn: Turn) -> list[Message | Spoken]:
    room = _history_room(turn)
    newest_first = _as_many_as_fit(
        ((entry, _history_text(entry, room)) for entry in reversed(turn.talk)), room
    )
    return newest_first[::-1]


def build_prompt(turn: Turn) -> Prompt:
    budget, small, blocks = _budget(turn), is_small(turn), turn.blocks
    system = [blocks("persona", character=turn.pair.character_id.title())]
    instructions, clients_notes = _brief(turn)
    if instructions:
        system.append(blocks("instructions", instructions=instructions))
    if turn.session.summary:
        summary = shortened(quoted(turn.session.summary), int(budget * SUMMARY_SHARE))
        system.append(blocks("summary", summary=summary))
    history = _history(turn)

    limit = MAX_FACTS_FOR_SMALL_MODELS if small else MAX_FACTS
    facts = _fitting(fact_lines(turn)[:limit], budget * FACTS_SHARE)
    entries = _fitting(entry_lines(turn), budget * TIMELINE_SHARE)
    memories = _fitting(memory_lines(turn, int(budget * ONE_MEMORY_SHARE)), budget * MEMORIES_SHARE)
    # The strongest memory stands last, next to the question.
    sections = {part.block: _fitting(part.lines, budget * part.share) for part in turn.sections}
    sections |= {"memories": memories[::-1], "timeline": entries, "facts": facts}
    context = [clock_line(turn)] + [
        blocks(name, lines="\n".join(f"- {line.text}" for line in lines))
        for name, lines in sections.items()
        if lines
    ]

    room = _history_room(turn)
    messages = [
        ChatMessage("system", "\n\n".join(system)),
        *(ChatMessage(entry.role, _history_text(entry, room)) for entry in history),
    ]
    if notes := "\n\n".join(filter(None, [*context, clients_notes])):
        messages.append(ChatMessage("system", notes))
    used = sum(estimate_tokens(message.content) + TOKENS_PER_ENTRY for message in messages)
    left = _whole_budget(turn) - used - TOKENS_PER_ENTRY
    messages.append(ChatMessage("user", shortened(turn.text, left)))

    sources = {entry.id for entry in (*quoted_history(turn), *turn.messages)}
    sources |= {key for lines in sections.values() for line in lines for key in line.sources}
    sources |= {turn.session.summary_id} if turn.session.summary_id else set()
    return Prompt(
        messages, tuple(line.id for line in memories), tuple(line.id for line in facts), sources
    )


def _whole_budget(turn: Turn) -> int:
    gateway = turn.backend.gateway
    return gateway.prompt_budget(Role.CHAT, reply_tokens(gateway, turn.options))


def _budget(turn: Turn) -> int:
    return _whole_budget(turn) - sum(estimate_tokens(part) for part in _brief(turn) if part)


def _brief(turn: Turn) -> tuple[str, str]:
    """Where both are long, each gets half of the room."""
    instructions, notes = turn.brief.instructions, turn.brief.notes
    if not (instructions or notes):
        return "", ""
    room = int(_whole_budget(turn) * BRIEF_SHARE)
    instructions = shortened(instructions, max(room // 2, room - estimate_tokens(notes)))
    return instructions, shortened(notes, room - estimate_tokens(instructions))


def _history_room(turn: Turn) -> int:
    return min(int(_budget(turn) * HISTORY_SHARE), MAX_HISTORY_TOKENS)


def _history_text(entry: Message | Spoken, room: int) -> str:
    return shortened(entry.text, room // 2)


def _fitting(lines: Sequence[Line], room: float) -> list[Line]:
    return _as_many_as_fit(((line, line.text) for line in lines), room)


def _as_many_as_fit(items: Iterable[tuple[T, str]], room: float) -> list[T]:
    kept = []
    for item, text in items:
        room -= estimate_tokens(text) + TOKENS_PER_ENTRY
        if room < 0:
            break
        kept.append(item)
    return kept
