"""Timeline entries. A chain of moves counts as its last entry."""

from collections.abc import Collection
from dataclasses import fields
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.timeline import EntryType
from novaberg.domain.timeline import YEARLY, Entry
from novaberg.readmodels.view import View

_IN_FORCE = f"""
    SELECT {", ".join(field.name for field in fields(Entry))} FROM timeline t
    WHERE pair_ref = %(pair)s AND known_at <= %(known_at)s AND NOT cancelled AND NOT EXISTS (
        SELECT FROM timeline later
        WHERE later.chain_id = t.chain_id AND later.position > t.position
            AND later.known_at <= %(known_at)s
    )
"""


def listed(view: View, start: datetime, end: datetime) -> list[Entry]:
    """Those that can touch the window, a yearly one just once. Anchors are never listed."""
    return _entries(
        view,
        "type <> %(anchor)s AND starts_at < %(end)s"
        " AND (ends_at > %(start)s OR type = ANY(%(yearly)s))",
        anchor=EntryType.ANCHOR,
        yearly=list(YEARLY),
        start=start,
        end=end,
    )


def occurring(view: View, start: datetime, end: datetime) -> list[Entry]:
    """Everything that touches the window, in order of time."""
    found = [one for entry in listed(view, start, end) for one in entry.occurrences(start, end)]
    return sorted(found, key=lambda entry: (entry.starts_at, entry.chain_id))


def follow(view: View, entry_id: UUID) -> Entry | None:
    """The entry, or whichever succeeded it. None if it is unknown or was cancelled."""
    found = _entries(
        view, "chain_id = (SELECT chain_id FROM timeline WHERE id = %(id)s)", id=entry_id
    )
    return found[0] if found else None


def of_people(view: View, person_ids: Collection[UUID]) -> list[Entry]:
    return _entries(view, "person_id = ANY(%(ids)s)", ids=list(person_ids))


def _entries(view: View, condition: str, **parameters: object) -> list[Entry]:
    rows = view.rows(f"{_IN_FORCE} AND {condition} ORDER BY starts_at, chain_id", **parameters)
    return [Entry(**row) for row in rows]
