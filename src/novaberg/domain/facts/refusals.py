"""What each recorded reason for refusing a triple means, and what to do about it."""

from novaberg.domain.facts.canon import Relation
from novaberg.domain.facts.names import MAX_NAME_CHARACTERS
from novaberg.domain.facts.proposals import EntityType

_TYPES = ", ".join(EntityType)
_EXPLANATIONS = {
    "unknown_relation": "The relation is not in the canon. GET /canon lists those that are.",
    "subject_type_unknown": f"subject_type is not a type. Give one of {_TYPES}.",
    "type_unknown": f"The object of has_type is not a type. Give one of {_TYPES}.",
    "not_a_name": f"A name has 1 to {MAX_NAME_CHARACTERS} characters. Give one that does.",
    "not_a_value": f"A value has 1 to {MAX_NAME_CHARACTERS} characters. Give one that does.",
    "time_word_as_entity": "A month or day is no entity. Give the time in valid_from.",
    "ambiguous_name": "Several entities have that name. Give the id of the one you mean.",
    "object_type_not_allowed": "That entity cannot be this relation's object. Name another.",
    "subject_is_object": "Subject and object are the same entity. Change one of them.",
}


def explain(reason: str, relation: Relation | None) -> str:
    if reason == "subject_type_not_allowed" and relation and relation.subjects:
        allowed = " or ".join(relation.subjects)
        return f"The subject of {relation.name} is a {allowed} ({reason}). Choose another relation."
    return f"Refused ({reason}). {_EXPLANATIONS.get(reason, 'GET /canon shows what is allowed.')}"
