"""The context stage: what memory holds that bears on this turn."""

from novaberg.domain.text.words import content_words, split_words
from novaberg.readmodels.fakten import Fakten
from novaberg.readmodels.relevant import relevant_entries, relevant_facts
from novaberg.workers.turn.prompt import history_that_fits, is_small
from novaberg.workers.turn.state import Turn

MEMORIES = 8
MEMORIES_FOR_SMALL_MODELS = 3
# What a companion should have in mind whatever the subject. Small models trip over it.
ALWAYS_IN_MIND = (
    "named",
    "lives_in",
    "works_as",
    "works_at",
    "has_partner",
    "has_spouse",
    "allergic_to",
)
# A message with no more content words than this may lean on the one before: "and where?"
FOLLOW_UP_WORDS = 1
QUESTION_CHARACTERS = 1000


def gather_context(turn: Turn) -> str:
    backend, view = turn.backend, turn.backend.view(turn.pair)
    small = is_small(turn)
    question = _question(turn)
    recalled = backend.recall.search(
        turn.pair,
        view,
        question,
        turn.now,
        limit=MEMORIES_FOR_SMALL_MODELS if small else MEMORIES,
        exclude=[*history_that_fits(turn), *turn.messages],
    )
    turn.memories = [memory for memory in recalled.memories if not memory.is_filler]
    fakten = Fakten(view)
    relevant = relevant_facts(
        fakten,
        question,
        [memory.message.id for memory in turn.memories],
        turn.now,
        always=() if small else ALWAYS_IN_MIND,
    )
    turn.facts = relevant.facts[: relevant.asked or None] if small else relevant.facts
    turn.outdated = relevant.outdated
    turn.names = fakten.names(end for fact in turn.facts for end in fact.ends)
    turn.relations = fakten.canon
    turn.entries = relevant_entries(view, question, relevant.focus, turn.now, nearby=not small)
    note = f"{len(turn.memories)} memories, {len(turn.facts)} facts, {len(turn.entries)} entries"
    return f"{note}; keywords only: {recalled.degraded}" if recalled.degraded else note


def _question(turn: Turn) -> str:
    """A bare follow-up borrows the subject of the person's last message."""
    text = turn.text
    if len(text) > QUESTION_CHARACTERS:
        half = QUESTION_CHARACTERS // 2
        return f"{text[:half]}\n{text[-half:]}"
    last = next((entry for entry in reversed(turn.session.entries) if entry.role == "user"), None)
    if last and len(content_words(split_words(text), turn.language)) <= FOLLOW_UP_WORDS:
        return f"{last.text[-QUESTION_CHARACTERS // 2 :]}\n{text}"
    return text
