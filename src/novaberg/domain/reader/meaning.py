"""Turns a matched rule into ledger entries: its stance, its time, and who is who."""

from dataclasses import dataclass, replace
from datetime import datetime

from novaberg.domain.facts.proposals import LifeEventKind, Stance
from novaberg.domain.periods import Period
from novaberg.domain.reader.clauses import Clause
from novaberg.domain.reader.ledger import Entry, Ledger
from novaberg.domain.reader.matching import Match
from novaberg.domain.reader.patterns import Value
from novaberg.domain.reader.referents import Form, Referent
from novaberg.domain.reader.times import stated_time

_TIMELESS = frozenset({"born_in", "birthday", "comes_from", "named"})
_TOPICS = ("habit", "work_talk")
_TASTES = frozenset({"likes", "dislikes", "has_hobby"})


@dataclass(frozen=True, slots=True)
class Setting:
    """The surroundings of a match."""

    text: str
    said_at: datetime
    clause: Clause
    quote: str
    message_cues: frozenset[str]
    hedged: bool  # the sentence has a condition or a doubt somewhere

    @property
    def corrects(self) -> bool:
        """Whether the message says that something was got wrong."""
        return "error" in self.message_cues

    def has(self, *tags: str) -> bool:
        return any(token.has(*tags) for token in self.clause.tokens)


def enter(match: Match, setting: Setting, ledger: Ledger) -> None:
    rule = match.rule
    judged = _stance(match, setting)
    if not judged or not _fits_its_time(match, setting):
        return
    relation, stance = judged
    when = _when(match, setting, stance)
    if rule.tense == "future" and (when is None or setting.hedged):
        return
    if relation in _IDENTIFYING:
        _IDENTIFYING[relation](
            match, Entry(match.subject, None, None, setting.quote, stance, when), ledger
        )
        return
    event = LifeEventKind(rule.event) if rule.event else None
    for subject in match.subject.each():
        if _may_be_subject(subject, match):
            subject.surely_a_being = relation != "located_in"
            values: list[Value | None] = [*match.objects] or [None]
            ledger.entries += [
                Entry(subject, relation, value, setting.quote, stance, when, event)
                for value in values
            ]


def _may_be_subject(subject: Referent, match: Match) -> bool:
    """An unknown capitalised word is taken for a person only by rules that ask for one."""
    if match.rule.relation == "located_in":
        return subject.form is Form.NAME and not subject.surely_a_being
    return subject.surely_a_being or match.rule.needs != "being"


def _stance(match: Match, setting: Setting) -> tuple[str | None, Stance] | None:
    rule = match.rule
    if not match.has("NOT"):
        if rule.needs in ("never", "no_longer") or (rule.relation is None and rule.negated):
            return None
        return rule.relation, Stance.ENDED if rule.ends else Stance.HOLDS
    if rule.ends or rule.event or rule.tense == "future" or setting.has("NOT_YET"):
        return None
    no_longer = setting.has("ANY_MORE")
    if rule.needs == "no_longer" and not no_longer:
        return None
    if rule.negated and not (rule.relation and (no_longer or setting.corrects)):
        return rule.negated, Stance.HOLDS
    if setting.has("TIME") and not (
        no_longer or setting.has("SINCE") or rule.relation in _TIMELESS
    ):
        return None  # "not on Fridays"
    denied = match.has("NEVER") or setting.corrects or rule.relation in _TIMELESS
    if denied and not no_longer:
        return rule.relation, Stance.NEVER_HELD
    return None if rule.needs == "never" else (rule.relation, Stance.ENDED)


def _fits_its_time(match: Match, setting: Setting) -> bool:
    rule, cues = match.rule, setting.clause.cues
    if rule.presupposed or rule.relation in _TIMELESS - {"comes_from"}:
        return True
    if "bygone" in cues and not rule.ends and not setting.has("SINCE"):
        return False
    if "passing" in cues and (rule.relation in _TASTES or rule.relation == "comes_from"):
        return False
    if "visit" in cues and rule.relation in ("lives_in", "works_in", "works_at"):
        return False
    if rule.needs == "since":
        return setting.has("SINCE", "ALWAYS") and not setting.has("UNTIL")
    return rule.needs not in _TOPICS or rule.needs in setting.message_cues


def _when(match: Match, setting: Setting, stance: Stance) -> Period | None:
    rule = match.rule
    if rule.presupposed or rule.relation in _TIMELESS or stance is Stance.NEVER_HELD:
        return None
    if not setting.has("TIME"):
        return None
    tokens = setting.clause.tokens
    clause_text = setting.text[tokens[0].start : tokens[-1].end]
    is_state = rule.tense == "present" and not rule.ends
    if is_state and not setting.has("SINCE", "AHEAD"):
        return None
    ahead = rule.tense == "future" or (is_state and setting.has("AHEAD"))
    return stated_time(clause_text, setting.said_at, ahead=ahead)


def _name(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "I'm called X" and "my cat is called X"."""
    subject = match.subject.meant
    names = [name for name in match.objects if isinstance(name, str)]
    if subject.form is Form.SPEAKER and not subject.plural:
        ledger.entries.append(replace(entry, relation="named", object=names[0]))
    elif subject.form is not Form.ROLE or subject.name or not subject.owner:
        return
    elif entry.stance is not Stance.HOLDS:
        denied = replace(subject, name=names[0])
        ledger.entries.append(
            replace(entry, subject=subject.owner, relation=subject.relation, object=denied)
        )
    elif subject.plural:
        subject.members = tuple(replace(subject, name=name, plural=False) for name in names)
        ledger.introduce(subject, entry.quote)
    else:
        subject.name = names[0]
        ledger.introduce(subject, entry.quote)


def _is_role(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "Marisol is my friend" and "Rex is a beagle"."""
    role = match.objects[0]
    if not isinstance(role, Referent) or role.name or role.members:
        return
    for subject in match.subject.each():
        if not role.owner:
            if role.species and subject.species and entry.stance is Stance.HOLDS:
                ledger.entries.append(Entry(subject, "is_a", role.species, entry.quote))
        elif subject.name and role.relation:
            named = replace(role, name=subject.name, plural=False) if match.subject.plural else role
            if entry.stance is Stance.HOLDS:
                named.name, named.gender = subject.name, named.gender or subject.gender
                subject.species, subject.surely_a_being = role.species, True
                ledger.relate(role.owner, named, entry.quote)
            else:
                ledger.entries.append(
                    replace(entry, subject=role.owner, relation=role.relation, object=subject)
                )


def _has_role(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "I have two sisters, Imogen and Bea"."""
    for phrase in match.objects:
        if not isinstance(phrase, Referent) or phrase.owner:
            continue
        for role in phrase.members or (phrase,):
            if not role.relation:
                continue
            if entry.stance is Stance.HOLDS:
                role.owner = match.subject.each()[-1]
                ledger.relate(match.subject, role, entry.quote)
            else:
                ledger.entries.append(replace(entry, relation=role.relation, object=role))


def _loses_pet(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "we gave our dog away" and "I sold Blitz"."""
    pet = match.objects[0]
    if isinstance(pet, Referent) and (pet.meant.species or pet.meant.form is Form.NAME):
        owner = pet.meant.owner or match.subject
        ledger.entries.append(replace(entry, subject=owner, relation="has_pet", object=pet))


def _pet_dies(match: Match, entry: Entry, ledger: Ledger) -> None:
    pet = match.subject.meant
    if pet.species or pet.form is Form.NAME:
        owner = pet.owner or Referent(Form.SPEAKER)
        ledger.entries.append(replace(entry, subject=owner, relation="has_pet", object=pet))


def _splits_up(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "we split up", "Tom and I divorced" and "Anna left me"."""
    couple: list[Value | None] = [*match.subject.each(), *match.objects, None]
    if match.has("ME"):
        couple.insert(0, Referent(Form.SPEAKER))
    if isinstance(couple[1], Referent) and couple[1].form is Form.SPEAKER:
        couple[:2] = couple[1], couple[0]
    one, other = couple[:2]
    assert isinstance(one, Referent)
    relations = ["has_spouse"] if match.rule.relation == "@divorce" else ["has_partner"]
    if isinstance(other, Referent) and other.meant.relation in ("has_partner", "has_spouse"):
        relations = [other.meant.relation]
    ledger.entries += [replace(entry, subject=one, relation=r, object=other) for r in relations]


def _marries(match: Match, entry: Entry, ledger: Ledger) -> None:
    """Handles "Lena is marrying Tom in June" and "Tom and I got married"."""
    couple = [*match.subject.each(), *(o.meant for o in match.objects if isinstance(o, Referent))]
    couple.sort(key=lambda each: each.form is not Form.SPEAKER)
    own = couple[0].form is Form.SPEAKER
    wedding = replace(entry, event=None if own else LifeEventKind.WEDDING)
    spouse = couple[1] if len(couple) > 1 else None
    ledger.entries.append(replace(wedding, subject=couple[0], relation="has_spouse", object=spouse))


_IDENTIFYING = {
    "named": _name,
    "@is_role": _is_role,
    "@has_role": _has_role,
    "@loses_pet": _loses_pet,
    "@pet_dies": _pet_dies,
    "@split": _splits_up,
    "@together": _splits_up,
    "@divorce": _splits_up,
    "@marriage": _marries,
}
