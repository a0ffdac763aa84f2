"""What the stages of one turn hand to each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID

from novaberg.bootstrap import Backend
from novaberg.domain.events.conversation import ModelCall, ReplyOptions, StageRun
from novaberg.domain.events.envelope import Draft
from novaberg.domain.facts.validity import Fact
from novaberg.domain.front_ends import Brief, Spoken
from novaberg.domain.identity import Pair
from novaberg.domain.text.language import Language
from novaberg.domain.timeline import Entry
from novaberg.ollama.embedder import Vectors
from novaberg.readmodels.fakten import Fakten
from novaberg.readmodels.messages import Message
from novaberg.readmodels.recall.service import Memory
from novaberg.readmodels.relevant import Standing
from novaberg.readmodels.session import Window
from novaberg.workers.calls import Blocks
from novaberg.workers.live import publish


@dataclass(frozen=True, slots=True)
class Line:
    """One item of the prompt. `sources` are the keys of the events that it quotes."""

    id: UUID
    text: str
    sources: Sequence[UUID]


@dataclass(frozen=True, slots=True)
class Section:
    """Lines under the prompt block `block`, the most important first, within a share of room.

    `foreign` lines hold a file's or a web page's text.
    """

    block: str
    lines: Sequence[Line]
    share: float
    foreign: bool = False


@dataclass(kw_only=True)
class Turn:
    """`now` is in the user's zone. `session` holds the talk before `messages`.

    A front end may set `options` and `brief`, and `on_screen` are the messages in its history.
    With `again_for`, the reply takes the place of those in `supersedes`.
    `query` is the message as a question that stands alone.
    `anchors` are the entities that the talk is about. `drafts` are recorded with the reply.
    """

    backend: Backend
    pair: Pair
    id: UUID
    messages: list[Message]
    now: datetime
    language: Language
    session: Window
    blocks: Blocks
    mode: str = "fast"

    options: ReplyOptions = field(default_factory=ReplyOptions)
    brief: Brief = field(default_factory=Brief)
    on_screen: list[Message] = field(default_factory=list)
    again_for: UUID | None = None
    supersedes: list[Message] = field(default_factory=list)

    query: str = ""
    memories: list[Memory] = field(default_factory=list)
    outdated: dict[UUID, tuple[Standing, str]] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    names: dict[UUID, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)

    anchors: list[UUID] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)

    reply: str = ""
    cut_off: bool = False
    recalled: tuple[UUID, ...] = ()
    shown_facts: tuple[UUID, ...] = ()
    calls: list[ModelCall] = field(default_factory=list)
    stages: list[StageRun] = field(default_factory=list)

    @cached_property
    def fakten(self) -> Fakten:
        """Shared by the stages, so that merges and canon are read once."""
        return Fakten(self.backend.view(self.pair))

    @cached_property
    def query_vector(self) -> Vectors:
        """Of `query`. Shared by the services' context sources, and made only if one needs it."""
        return self.backend.embedders.current().embed_query(self.query)

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages)

    @property
    def talk(self) -> Sequence[Message | Spoken]:
        """What came before: as the person has it on screen, or else as the session has it."""
        return self.brief.history or self.session.entries

    def tell(self, kind: str, **fields: object) -> None:
        """Send a notice to all clients of the pair."""
        about = {"turn_id": self.id, "message_ids": [one.public_id for one in self.messages]}
        publish(self.backend, self.pair.ref, {"type": kind, **about, **fields})
