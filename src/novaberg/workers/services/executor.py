"""Records plans and answers, and runs whatever is left of a plan."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from uuid import UUID, uuid4

from novaberg.bootstrap import Backend
from novaberg.domain.errors import ConflictError
from novaberg.domain.events.envelope import SYSTEM, Draft
from novaberg.domain.events.plans import Option, PlanMade, Question, QuestionAnswered, Step
from novaberg.domain.identity import Pair
from novaberg.domain.services.plain import chosen_option, yes_or_no
from novaberg.domain.services.plans import in_order
from novaberg.eventstore.recorder import AlreadyRecordedError
from novaberg.readmodels import plans
from novaberg.readmodels.plans import Plan
from novaberg.workers.services.call import Call
from novaberg.workers.services.registry import registry_of
from novaberg.workers.services.steps import StepRun

MAX_VALUE_CHARACTERS = 200


@dataclass(frozen=True)
class Executor:
    """A step that has its observation is never run again, however often its plan is."""

    backend: Backend
    pair: Pair
    actor: str = SYSTEM
    turn_id: UUID | None = None

    def start(
        self, made: PlanMade, plan_id: UUID | None = None, sources: Collection[UUID] = ()
    ) -> Plan:
        """A known `plan_id` gets the plan that has it. `sources` are what the steps rest on."""
        plan_id = plan_id or uuid4()
        made = made.model_copy(update={"steps": tuple(in_order(made.steps))})
        draft = Draft(
            payload=made,
            id=plan_id,
            key_id=plan_id,
            observer="assistant",
            actor=self.actor,
            turn_id=self.turn_id,
            sources=tuple(sources),
        )
        if not self.backend.log.positions([plan_id]):
            with suppress(AlreadyRecordedError):
                self.backend.record(self.pair, [draft])
        return self.resume(plan_id)

    def resume(self, plan_id: UUID) -> Plan:
        with self._alone(self._plan(plan_id)) as plan:
            return self._finish(plan)

    def answer(
        self,
        plan_id: UUID,
        words: str,
        *,
        question_id: UUID,
        message_id: UUID | None = None,
        give_up: bool = False,
    ) -> Plan:
        """Does nothing if that question is open no more. With `give_up`, unclear counts as no."""
        with self._alone(self._plan(plan_id)) as plan:
            asked = plan.question
            if asked and asked.id == question_id and (question := asked.payload.question):
                chosen = choice_in(words, question)
                declined = give_up or yes_or_no(words) is False
                answered = QuestionAnswered(
                    plan_id=plan.id,
                    step_id=asked.payload.step_id,
                    question_id=asked.id,
                    answer="yes" if chosen else "no" if declined else "unclear",
                    chosen=chosen,
                    approves=chosen is not None and question.kind == "approval",
                    gave_value=chosen is not None and question.kind == "value",
                    phrase=question.phrase if chosen else None,
                    message_id=message_id,
                )
                self._record_answer(answered)
            return self._finish(self._plan(plan_id))

    def _record_answer(self, answered: QuestionAnswered) -> None:
        """Forgetting a mere "yes" or "no" must neither undo a write nor reopen the question."""
        message_id = answered.message_id
        event_id = answer_id(self.pair, message_id) if message_id else uuid4()
        draft = Draft(
            payload=answered,
            id=event_id,
            key_id=event_id,
            observer="user",
            actor=self.actor,
            turn_id=self.turn_id,
            sources=(
                answered.question_id,
                *([message_id] if message_id and answered.gave_value else []),
            ),
        )
        self.backend.record(self.pair, [draft])

    def _finish(self, plan: Plan) -> Plan:
        registry = registry_of(self.backend)
        for step in plan.made.steps:
            if plan.observed(step.id) is None:
                observation = StepRun(registry, plan, step, self._call(plan, step)).observe()
                self.backend.record(self.pair, [observation])
                plan = self._plan(plan.id)
            if plan.question:
                break
        return plan

    def _call(self, plan: Plan, step: Step) -> Call:
        now = self.backend.local_now(self.pair.user)
        needed = [found.id for one in step.needs if (found := plan.observed(one))]
        answers = [one.payload for one in plan.of_kind(QuestionAnswered, step.id)]
        told = [one.message_id for one in answers if one.gave_value and one.message_id]
        return Call(
            backend=self.backend,
            pair=self.pair,
            id=self.pair.derive_id("step", plan.id, step.id),
            tool=step.tool,
            origin=plan.made.origin,
            actor=self.actor,
            language=plan.made.language,
            now=now,
            said_at=plan.made.said_at.astimezone(now.tzinfo),
            turn_id=self.turn_id,
            message_id=plan.made.message_id,
            sources=(plan.id, *needed, *told),
            may_ask_model=False,
        )

    @contextmanager
    def _alone(self, plan: Plan) -> Iterator[Plan]:
        """What a pair's plans write, they write one after another, each on what the last left."""
        tools = registry_of(self.backend).tools
        only_reads = all(
            s.tool in tools and tools[s.tool].effect != "write" for s in plan.made.steps
        )
        with self.backend.database.lock(f"plans:{plan.id if only_reads else self.pair.ref}"):
            self.backend.projections.catch_up()
            yield self._plan(plan.id)

    def _plan(self, plan_id: UUID) -> Plan:
        self.backend.projections.catch_up("plans")
        if plan := plans.by_id(self.backend.view(self.pair), plan_id):
            return plan
        raise ConflictError("The plan rested on something that was forgotten. Make a new one.")


def answer_id(pair: Pair, message_id: UUID) -> UUID:
    return pair.derive_id("answer", message_id)


def choice_in(words: str, question: Question) -> Option | None:
    first, *others = question.options
    said = yes_or_no(words)
    if question.fills:
        value = words.strip().rstrip(".!")
        if said is not None or len(value) > MAX_VALUE_CHARACTERS:
            return None
        return first.model_copy(update={"arguments": first.arguments | {question.fills: value}})
    if not others:
        return first if said else None
    index = chosen_option(words, [one.label for one in question.options])
    return None if index is None else question.options[index]
