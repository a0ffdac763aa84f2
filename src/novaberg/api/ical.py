"""The timeline as an iCalendar feed."""

from collections.abc import Iterable
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

from icalendar import Alarm, Calendar, Event

from novaberg.domain.events.timeline import EntryType
from novaberg.domain.periods import Precision
from novaberg.domain.timeline import Entry

FEBRUARY_29 = (2, 29)
# How long before an entry with a clock time the calendar app rings.
ALARMS = {
    EntryType.APPOINTMENT: timedelta(minutes=30),
    EntryType.DEADLINE: timedelta(hours=1),
    EntryType.REMINDER: timedelta(0),
    EntryType.BIRTHDAY: timedelta(0),
    EntryType.ANNIVERSARY: timedelta(0),
}
ALL_DAY_ALARM_AFTER_MIDNIGHT = timedelta(hours=9)


def as_icalendar(entries: Iterable[Entry]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//Novaberg//Timeline//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Novaberg")
    for entry in entries:
        calendar.add_component(_event(entry))
    return bytes(calendar.to_ical())


def _event(entry: Entry) -> Event:
    event = Event()
    # The chain's id, so that a calendar app moves the entry instead of showing two.
    event.add("uid", f"{entry.chain_id}@novaberg")
    event.add("dtstamp", entry.known_at.astimezone(UTC))
    event.add("last-modified", entry.known_at.astimezone(UTC))
    event.add("summary", entry.title)
    event.add("categories", [entry.type])
    event.add("transp", "OPAQUE" if entry.blocks_time else "TRANSPARENT")
    start, end = (at.astimezone(ZoneInfo(entry.zone)) for at in (entry.starts_at, entry.ends_at))
    timed = entry.precision == Precision.MINUTE
    event.add("dtstart", start.astimezone(UTC) if timed else start.date())
    event.add("dtend", end.astimezone(UTC) if timed else end.date())
    if entry.yearly:
        leap_day = (
            {"bymonth": 2, "bymonthday": -1} if (start.month, start.day) == FEBRUARY_29 else {}
        )
        event.add("rrule", {"freq": "yearly", **leap_day})
    if entry.precision in (Precision.MONTH, Precision.YEAR):
        event.add("status", "TENTATIVE")
    elif (before := ALARMS.get(EntryType(entry.type))) is not None:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", entry.title)
        alarm.add("trigger", -before if timed else ALL_DAY_ALARM_AFTER_MIDNIGHT)
        event.add_component(alarm)
    return event
