"""The one writer of facts: vets what a reader proposes, and decides on the events."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from novaberg.domain.events.envelope import Payload
from novaberg.domain.events.knowledge import (
    API_READER,
    EntityRef,
    FactAsserted,
    FactEnded,
    FactRetracted,
    FactStatement,
    Outcome,
    Verdict,
)
from novaberg.domain.facts.canon import HAS_TYPE, IS_A, Canon, Relation
from novaberg.domain.facts.life_events import LifeEvents
from novaberg.domain.facts.names import ME, ME_NAME, object_key, value_key
from novaberg.domain.facts.proposals import (
    Claim,
    EntityType,
    LifeEvent,
    Mention,
    Named,
    Reading,
    Related,
    Stance,
)
from novaberg.domain.facts.resolution import Knowledge, RefusedError, Resolver, reference
from novaberg.domain.facts.source import Source
from novaberg.domain.facts.validity import Statement, facts_of, standing
from novaberg.domain.facts.vetting import vet
from novaberg.domain.identity import storable
from novaberg.domain.periods import Precision
from novaberg.domain.timeline import Entry

__all__ = ["FactWriter", "Source", "retraction_of"]

# Bounds the look-ups that one message can cause. The rest is refused, visibly.
MAX_CLAIMS = 200


class FactWriter:
    """Serves one reading. `events` pairs each payload with the id that it has to get."""

    def __init__(
        self, knowledge: Knowledge, canon: Canon, derive_id: Callable[..., UUID], source: Source
    ) -> None:
        self._knowledge = knowledge
        self._canon = canon
        self._source = source
        self._resolver = Resolver(knowledge, canon, derive_id, source.said_at, source.bindings)
        self._chains: dict[LifeEvent, UUID | None] = {}
        self.events: list[tuple[UUID, Payload]] = []
        self.outcomes: list[Outcome] = []
        self._life_events = LifeEvents(knowledge, self._resolver, source, self.events)

    def write(
        self, reading: Reading, previous: Sequence[Statement] = (), entered: Sequence[Entry] = ()
    ) -> None:
        """`previous` and `entered` are what the message before stated, for "that was wrong"."""
        if reading.takes_back:
            for statement in previous:
                self._take_back(statement, reading.takes_back)
            for entry in entered:
                self._life_events.withdraw(entry)
        for number, claim in enumerate(reading.claims):
            try:
                if number >= MAX_CLAIMS:
                    raise RefusedError("too_many_claims")
                self._claim(claim)
            except RefusedError as refusal:
                self._note(claim, "refused", str(refusal))
        for life_event in reading.life_events[:MAX_CLAIMS]:
            self._enter(life_event)

    def _claim(self, claim: Claim) -> None:
        relation, subject_type = vet(claim, self._canon)
        subject = self._resolver.resolve(claim.subject, subject_type)
        triple: dict[str, Any] = {
            "subject": reference(claim.subject, subject),
            "relation": relation.name,
        }
        if isinstance(claim.object, str):
            triple["value"] = claim.object.strip()
        elif claim.object is not None:
            target = self._resolver.resolve(
                claim.object, relation.object, role=(subject.id, relation)
            )
            if target.id == subject.id:
                raise RefusedError("subject_is_object")
            triple["object"] = reference(claim.object, target)
        if claim.stance is Stance.HOLDS:
            self._assert(claim, relation, triple)
        else:
            self._deny(claim, triple)

    def _assert(self, claim: Claim, relation: Relation, triple: dict[str, Any]) -> None:
        subject_id = triple["subject"].id
        key = object_key(triple["object"].id if "object" in triple else None, triple.get("value"))
        recorded = self._knowledge.statements(subject_id, relation.name, key)
        if self._was_retracted(recorded, key):
            raise RefusedError("retracted_before")
        rivals = {item.entry_id for item in recorded if item.entry_id and item.object_key != key}
        entry_id = self._enter(claim.caused_by, rivals) if claim.caused_by else None
        said = FactAsserted(
            **triple,
            **self._common(claim.quote, world=claim.world),
            **self._dates(claim),
            single_valued=relation.single_valued,
            entry_id=entry_id,
        )
        facts = facts_of(recorded + self._resolver.fresh(subject_id, relation.name))
        holding = [fact for fact in facts if fact.status(said.at) == "current"]
        same = next((fact for fact in holding if fact.first.object_key == key), None)
        if same and self._source.message_id in {s.message_id for s in same.sources} - {None}:
            self._note(claim, "known", statement_id=same.first.id)
            return
        replaces = relation.single_valued and holding
        verdict: Verdict = "known" if same else "superseding" if replaces else "written"
        noted = "subject_type_other" if claim.subject_type == EntityType.OTHER else None
        self._note(claim, verdict, noted, self._state(said))
        if relation.opposite and self._holds(said.subject.id, relation.opposite, key, said.at):
            opposite = triple | {"relation": relation.opposite}
            self._state(FactEnded(**opposite, **self._common(claim.quote), **self._dates(claim)))
        if said.object and relation.object:
            self._type(said.object, relation.object, said)
        if relation.name == IS_A and value_key(said.value or "") in list(EntityType):
            self._type(said.subject, EntityType(value_key(said.value or "")), said)

    def _was_retracted(self, recorded: list[Statement], key: str) -> bool:
        """A second reader must not bring back what the first read here and was taken back."""
        message_id = self._source.message_id
        read_here = {
            item.id
            for item in recorded
            if (item.message_id, item.stance, item.object_key) == (message_id, Stance.HOLDS, key)
        }
        if not (message_id and read_here):
            return False
        return read_here.isdisjoint(item.id for item in standing(recorded))

    def _deny(self, claim: Claim, triple: dict[str, Any]) -> None:
        """Recorded even with nothing to end, since the fact may yet arrive out of order."""
        common = self._common(claim.quote)
        said: FactStatement
        if claim.stance is Stance.ENDED:
            said = FactEnded(**triple, **common, **self._dates(claim))
        else:
            said = FactRetracted(**triple, **common)
        key = _key(said)
        facts = self._resolver.facts(said.subject.id, said.relation, key or None)
        matching = [fact for fact in facts if key in ("", fact.first.object_key)]
        current = [fact for fact in matching if fact.status(said.said_at) == "current"]
        if not key and len(current) > 1:
            raise RefusedError("ambiguous_object")
        verdict: Verdict = "ended" if claim.stance is Stance.ENDED else "retracted"
        self._note(claim, verdict, None if matching else "no_such_fact", self._state(said))

    def _take_back(self, statement: Statement, quote: str) -> None:
        if statement.relation == HAS_TYPE or statement.stance == Stance.NEVER_HELD:
            return
        listed = filter(None, (statement.id, statement.message_id))
        retraction = retraction_of(statement, tuple(listed), self._common(quote))
        self.outcomes.append(
            Outcome(
                subject=str(statement.subject_id),
                relation=statement.relation,
                object=None,
                verdict="retracted",
                statement_id=self._state(retraction),
            )
        )

    def _type(self, entity: EntityRef, kind: EntityType, cause: FactAsserted) -> None:
        """A town is a place for as long as somebody has lived there."""
        earlier = cause.at < cause.said_at
        at = cause.at if earlier else cause.said_at
        if entity.id != ME and not self._holds(entity.id, HAS_TYPE, kind, at):
            self._state(
                FactAsserted(
                    subject=entity,
                    relation=HAS_TYPE,
                    value=kind.value,
                    at=at,
                    precision=cause.precision if earlier else Precision.MINUTE,
                    single_valued=False,
                    **self._common(cause.evidence.quote or "", world=cause.evidence.world),
                )
            )

    def _enter(self, event: LifeEvent, rivals: Collection[UUID] = ()) -> UUID | None:
        """Returns the event's chain on the timeline, or None if it is refused."""
        if event not in self._chains:
            try:
                self._chains[event] = self._life_events.enter(event, rivals)
            except RefusedError as refusal:
                self._chains[event] = None
                claim = Claim(event.person, None, f"event:{event.kind}", None, event.quote)
                self._note(claim, "refused", str(refusal))
        return self._chains[event]

    def _holds(self, subject_id: UUID, relation: str, key: str, at: datetime) -> bool:
        facts = self._resolver.facts(subject_id, relation, key)
        return any(fact.first.object_key == key and fact.status(at) == "current" for fact in facts)

    def _common(self, quote: str, *, world: bool = False) -> dict[str, Any]:
        evidence = self._source.evidence(quote, world=world)
        return {"said_at": self._source.said_at, "ordinal": len(self.events), "evidence": evidence}

    def _dates(self, claim: Claim) -> dict[str, Any]:
        if claim.when is None:
            return {"at": self._source.said_at, "precision": Precision.MINUTE}
        # A caller's date says when something began, and nothing about today.
        spoken = self._source.reader != API_READER
        return {
            "at": claim.when.start,
            "precision": claim.when.precision,
            "so_when_said": spoken and claim.when.start < self._source.said_at,
        }

    def _state(self, said: FactStatement) -> UUID:
        statement_id = uuid4()
        self.events.append((statement_id, said))
        self._resolver.stated.append(Statement.of(statement_id, said, self._source.said_at))
        return statement_id

    def _note(
        self,
        claim: Claim,
        verdict: Verdict,
        reason: str | None = None,
        statement_id: UUID | None = None,
    ) -> None:
        self.outcomes.append(
            Outcome(
                subject=storable(_label(claim.subject)),
                relation=storable(claim.relation),
                object=None if claim.object is None else storable(_label(claim.object)),
                verdict=verdict,
                reason=reason,
                statement_id=statement_id,
            )
        )


def retraction_of(
    statement: Statement, listed: tuple[UUID, ...], common: Mapping[str, Any]
) -> FactRetracted:
    """Holds none of the statement's words, so that it can outlast them."""
    return FactRetracted(
        subject=EntityRef(id=statement.subject_id),
        relation=statement.relation,
        object=EntityRef(id=statement.object_id) if statement.object_id else None,
        statement_ids=listed,
        **common,
    )


def _key(said: FactStatement) -> str:
    return object_key(said.object.id if said.object else None, said.value)


def _label(part: Mention | str) -> str:
    if isinstance(part, Related):
        return f"{_label(part.owner)}/{part.relation}"
    if isinstance(part, Named):
        return part.name
    return part if isinstance(part, str) else ME_NAME
