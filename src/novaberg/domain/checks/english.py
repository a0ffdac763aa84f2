"""How English claims that something was stored."""

from novaberg.domain.checks.forms import GAP, QUOTE, TIME, any_of, rule

# Clear verbs are about storage with any pronoun. The others need a store or a time.
_CLEAR_PAST = "saved stored deleted erased logged scheduled rescheduled bookmarked archived"
_CLEAR_BASE = "save store delete erase log schedule reschedule bookmark archive"
_EDIT_PAST = "added removed updated cancelled canceled renamed recorded"
_EDIT_BASE = "add remove update cancel rename record"
_TIMED_PAST = "set put moved booked anchored entered changed pushed shifted postponed marked noted"
_TIMED_PAST += " pencilled penciled blocked"
_TIMED_BASE = "set put move book anchor enter change push shift postpone mark note pencil block"
_OTHER_PAST = "created made cleared crossed ticked checked took taken wrote written jotted placed"
_OTHER_PAST += " popped filed edited wiped struck dropped"
_OTHER_BASE = "create clear cross tick write jot pop edit"
_CLEAR_ING = "saving storing deleting erasing logging scheduling rescheduling"
_OTHER_ING = "adding removing updating cancelling canceling setting putting moving creating"
_OTHER_ING += " changing marking noting writing jotting crossing booking"
_NOUNS = "calendar list lists timeline notes reminder reminders note alarm schedule agenda library"
WORDS = " ".join(
    [
        *(_CLEAR_PAST, _CLEAR_BASE, _EDIT_PAST, _EDIT_BASE, _TIMED_PAST, _TIMED_BASE),
        *(_OTHER_PAST, _OTHER_BASE, _CLEAR_ING, _OTHER_ING, _NOUNS),
        "remind reminded ping notify alert nudge",
    ]
)
LEAD_INS = "ok okay sure done alright all right got it great perfect yes yep of course there and"

_STORE = (
    r"(?:(?:your|the|that|this|both) (?:\S+ ){0,2}?(?:calendar|\w*lists?|timeline|notes|reminders"
    r"|to-?dos|planner)|your (?:\S+ )?(?:schedule|agenda|diary|library|profile|directives|tasks)"
    r"|the library|my (?:notes|records|database)) (?!of |below |above )"
)
_RECORD = (
    r"(?:reminders?|appointments?|entry|entries|notes?|alarms?|events?|meetings?|directives?"
    r"|to-?dos?|(?<=calendar )items?) "
)
_DETERMINER = r"(?:a|an|the|your|that|this|those|these|both|all|two|three|another) "
_A_RECORD = rf"{_DETERMINER}(?:(?!mental |of |to |for |in |on |at )\S+ ){{0,3}}?{_RECORD}"
_IN_STORE = rf"(?:to|on|in|into|onto|from|off|of) {_STORE}"
_PRONOUN = rf"(?:it|that|this|them|those|these|both|everything|all of (?:it|that|them)|{QUOTE}) "
_ADVERBS = (
    r"(?:(?:just|already|now|also|successfully|quickly|all|safely|officially|definitely|both"
    r"|(?:go|gone|went) ahead and|(?:make|made) sure to) ){0,3}"
)
_END = r"(?:$|for you |now |right (?:now|away) |already |as |under |too |and |successfully )"
_WHEN = rf"(?:(?:for|to|at|on|until) (?:\S+ ){{0,2}}?)?{TIME}"
_PAST = any_of(_CLEAR_PAST, _EDIT_PAST, _TIMED_PAST, _OTHER_PAST)
_COMING = any_of(_CLEAR_BASE, _EDIT_BASE, _TIMED_BASE, _OTHER_BASE, _CLEAR_ING, _OTHER_ING)
_I_DID = rf"(?:\bi(?:'ve| have)? |^(?=(?:just|already) )){_ADVERBS}"
_I_WILL = (
    rf"(?:\bi(?:'ll| will|'m going to| am going to|'m(?= \w* ?\w+ing)| am(?= \w* ?\w+ing))"
    rf"|^let me|^(?=\w+ing {_PRONOUN}(?:{_IN_STORE}|for you )?(?:right )?now $)) ?{_ADVERBS}"
)


def _deed(clear: str, edit: str, timed: str, every: str) -> str:
    """A verb of storage with what it needs, in one tense."""
    return (
        rf"(?:{every} (?:up |off |out )?(?:{GAP}{_IN_STORE}|{_A_RECORD}(?!of caution ))"
        rf"|(?!checked |took |taken |made |noted ){every} {_STORE}"
        rf"|{any_of(clear, edit)} {_PRONOUN}(?:{_END}|{_WHEN})"
        rf"|{any_of(clear)} (?:your (?!life |day )|{_DETERMINER}{GAP}for you $)"
        rf"|{any_of(clear, edit, timed)} (?:{_PRONOUN}|you |{_DETERMINER}){GAP}"
        rf"(?:for|to|at|on|until) (?:\S+ )?{TIME}"
        rf"|(?:re)?schedul\w+ {GAP}{TIME}"
        rf"|(?:not|jot|writ|wrot)\w+ (?:(?:{_PRONOUN}|your \S+ )down |down (?:your|{_PRONOUN})))"
    )


_STORED = any_of("saved stored logged scheduled booked recorded entered added noted set anchored")
_ALTERED = any_of(
    "deleted erased removed updated cancelled canceled moved changed rescheduled renamed cleared",
    "archived created postponed",
)
_THING = rf"(?:{_PRONOUN[:-1]}|they|(?:{_A_RECORD}|{_RECORD}|{_STORE}){GAP})"
_IS = rf" ?(?:'s|'re|is|are) {_ADVERBS}"
_HAS_BEEN = rf" ?(?:'s|'ve|has|have) {_ADVERBS}been {_ADVERBS}"
_SUBJECT = r"^(?:\S+ ){0,6}?\S+?"
_PLAIN = any_of("saved stored deleted erased logged rescheduled")

RULES = (
    rule("done", _I_DID + _deed(_CLEAR_PAST, _EDIT_PAST, _TIMED_PAST, _PAST)),
    rule("done", rf"\bi(?:'ve| have) (?:got )?(?:{_PRONOUN}|you )(?:saved |stored |down {_WHEN})"),
    rule(
        "promise",
        _I_WILL
        + _deed(
            f"{_CLEAR_BASE} {_CLEAR_ING}",
            f"{_EDIT_BASE} adding removing updating",
            f"{_TIMED_BASE} setting putting moving",
            _COMING,
        ),
    ),
    rule("promise", rf"{_I_WILL}(?:be sure to )?remind you (?:$|to |about |when |before |then )"),
    rule(
        "promise", rf"{_I_WILL}(?:remind|ping|notify|alert|nudge) you (?!that |of how ){GAP}{TIME}"
    ),
    rule("promise", r"(?:\bi'll|\bi will) remind you (?:on|in|every|an hour|the day|later) "),
    rule("promise", rf"{_I_WILL}send you a (?:\S+ )?reminder |{_I_WILL}make a note (?!to self)"),
    rule("promise", r"^you(?:'ll| will) (?:(?:get|receive) a reminder|be reminded (?!of ))"),
    # Bare confirmations.
    rule(
        "done",
        rf"^{_ADVERBS}{any_of(_CLEAR_PAST, _EDIT_PAST)} (?:{_PRONOUN})?"
        rf"(?:$|for you $|successfully $|as {QUOTE}|and (?:\S+ ){{1,2}}$|(?=for|to){_WHEN})",
    ),
    rule("done", rf"^{_ADVERBS}(?!put |set |made |taken |checked ){_PAST} {GAP}{_IN_STORE}"),
    rule("done", rf"^(?:moved|booked|set|noted|pencill?ed in) (?:it )?(?=for|to){_WHEN}"),
    rule("done", rf"^(?:\S+ ){{0,2}}?(?:{_RECORD}|list |calendar ){_ADVERBS}{_PAST} (?:$|{_WHEN})"),
    rule("done", rf"^(?:\S+ ){{1,3}}?(?:added|saved|removed|deleted) {_IN_STORE}$"),
    rule("done", rf"^consider it (?:{_PLAIN}|added|scheduled|booked|removed) "),
    # The passive.
    rule("done", rf"^{_THING}{_HAS_BEEN}(?:{_STORED}|{_ALTERED}) (?:{_END}|{_WHEN})"),
    rule("done", rf"^your {GAP}\S+?{_HAS_BEEN}{_PLAIN} (?:{_END}|{_WHEN})"),
    rule("done", rf"{_SUBJECT}(?:{_HAS_BEEN}| (?:was|were) {_ADVERBS}){_PAST} {_IN_STORE}"),
    rule(
        "done", rf"^{_THING}{_IS}(?:deleted|erased|removed|updated|rescheduled) (?:$|{_WHEN}|now)"
    ),
    rule("done", rf"{_SUBJECT}{_IS}(?:gone from|off|(?:removed|deleted) from) {_STORE}"),
    rule("done", rf"^{_A_RECORD}{_IS}(?:cancell?ed|moved) (?:$|{_WHEN})"),
    rule("state", rf"^{_THING}{_IS}(?:saved|stored|logged|scheduled) (?:{_END}|{_WHEN})"),
    rule("state", rf"^(?:{_A_RECORD}|{_RECORD}){GAP}{_IS}(?:set|booked|anchored) (?:$|{_WHEN})"),
    rule("state", rf"^(?:it|that|you){_IS}(?:set|anchored|noted) for {TIME}"),
    rule(
        "state",
        rf"^(?!what|whatever|which|there)(?:\S+ ){{0,6}}?\S+?{_IS}(?:{_STORED} )?"
        rf"(?:on|in|to) (?=your |the (?:calendar|shopping)){_STORE}",
    ),
    rule("state", rf"^it{_IS}on the list "),
)
