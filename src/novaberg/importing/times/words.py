"""The German and English words in a written time."""

_MONTH_NAMES = (
    "january jan januar jänner jän",
    "february feb februar febr feber",
    "march mar märz mär mrz maerz marz",
    "april apr",
    "may mai",
    "june jun juni",
    "july jul juli",
    "august aug",
    "september sep sept",
    "october oct oktober okt",
    "november nov",
    "december dec dezember dez",
)
_WEEKDAYS = (
    "monday mon montag mo",
    "tuesday tue tues dienstag di",
    "wednesday wed mittwoch mi",
    "thursday thu thur thurs donnerstag do",
    "friday fri freitag fr",
    "saturday sat samstag sonnabend sa",
    "sunday sun sonntag so",
)

MONTHS = {
    name: number for number, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()
}
FILLERS = frozenset(" ".join([*_WEEKDAYS, "at on of the um am den der @ _"]).split())
# What programs and people write where they have no time.
NO_TIME = frozenset(
    ["", "-", "--", "–", "—", "?", "0", "0.0", "n/a", "#n/a", "#nv", "na", "k.a.", "k. a.", "\\n"]
) | {"nan", "nat", "null", "none", "unknown", "unbekannt"}
# Not CST, IST and the like, which name several zones.
ZONE_HOURS = {
    **dict.fromkeys(["z", "utc", "gmt", "wet"], 0),
    **dict.fromkeys(["cet", "mez", "bst", "west"], 1),
    **dict.fromkeys(["cest", "mesz", "eet"], 2),
    "eest": 3,
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
}
