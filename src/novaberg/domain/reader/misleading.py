"""Statements that have the form of a lasting fact and are none."""

from itertools import pairwise

from novaberg.domain.reader.matching import Match
from novaberg.domain.reader.referents import Form
from novaberg.domain.reader.setting import Setting


def is_misleading(match: Match, relation: str | None, setting: Setting) -> bool:
    if match.rule.needs == "lasting" and _is_one_occasion(setting):
        return True
    match relation:
        case "likes":
            return match.subject.form is Form.SPEAKER and _is_ironic(match, setting)
        case "dislikes":
            return match.rule.relation == "likes" and setting.has("NARROWS")
        case "comes_from":
            return _is_one_occasion(setting) or _may_be_about_goods(match, setting)
        case "lives_in":
            is_state = match.rule.tense == "present"
            return is_state and (_is_a_stay(setting) or _is_still_ahead(setting))
        case "works_at":
            return _is_still_ahead(setting)
        case "works_as":  # "Ich bin gelernter Bäcker, arbeite aber als Fahrer"
            return "trained" in setting.clause.cues and "other_work" in setting.message_cues
    return False


def _is_one_occasion(setting: Setting) -> bool:
    """Whether the clause is tied to a time, as in "am Samstag bin ich Fahrer"."""
    if setting.has("SINCE", "FROM_THEN") or "habit" in setting.clause.cues:
        return False
    # After "früher", "heute" means nowadays.
    contrasts = not setting.message_cues.isdisjoint(("bygone", "formerly"))
    return not contrasts and (setting.has("TIME") or "soon" in setting.clause.cues)


def _is_ironic(match: Match, setting: Setting) -> bool:
    return "irony" in setting.message_cues or match.has("ORDEAL")


def _is_a_stay(setting: Setting) -> bool:
    return setting.has("UNTIL") and not setting.has("MONTH", "SINCE")


def _is_still_ahead(setting: Setting) -> bool:
    """Not yet true, and with no date from which it will be."""
    return "soon" in setting.clause.cues and not setting.has("TIME")


def _may_be_about_goods(match: Match, setting: Setting) -> bool:
    """A German pronoun fits things too: "Tom hat einen Wein gekauft, der kommt aus Chile"."""
    return match.subject.form in (Form.PRONOUN, Form.RELATIVE_PRONOUN) and any(
        article.has("A") and noun.has("CAPITAL_NOUN") and not noun.has("JOB")
        for article, noun in pairwise(setting.said_before)
    )
