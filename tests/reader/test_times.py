import pytest

from novaberg.domain.periods import Precision
from tests.reader.support import claims, events, reading


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        (
            "My sister Lena lives in Hamburg.",
            "Lena is moving to Kassel in November.",
            "Lena's move is on 14 November.",
        ),
        (
            "Meine Schwester Lena wohnt in Hamburg.",
            "Lena zieht im November nach Kassel.",
            "Lenas Umzug ist am 14. November.",
        ),
    ],
)
def test_a_move_is_announced_and_then_dated(first, second, third):
    assert claims(first) == "ME has_sister Lena; Lena lives_in Hamburg"

    announced = reading(second)
    assert claims(second) == "Lena lives_in Kassel 2026-11-01"
    assert announced.life_events == (announced.claims[0].caused_by,)
    assert announced.life_events[0].when.precision is Precision.MONTH

    assert (claims(third), events(third)) == ("", "Lena move 2026-11-14")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I've lived in Ulm since March", "ME lives_in Ulm 2026-03-01"),
        ("Seit 2019 wohne ich in Ulm", "ME lives_in Ulm 2019-01-01"),
        ("We moved to Ulm last week", "ME lives_in Ulm 2026-10-05"),
        ("I start at Korvex on Monday", "ME works_at Korvex 2026-10-19"),
        ("Ab November arbeite ich bei Korvex", "ME works_at Korvex 2026-11-01"),
        ("Ich fange am Montag bei Korvex an", "ME works_at Korvex 2026-10-19"),
        ("I work at Korvex on Mondays", "ME works_at Korvex"),
        ("Lena is moving to Kassel", ""),
        ("Lena zieht bald nach Kassel", ""),
        ("I'm moving to Kassel in November if I get the job", ""),
        ("My birthday is on 3 March", "ME birthday 3 March"),
        ("Lena hat am 14.11. Geburtstag", "Lena birthday 14.11."),
        ("My sister April lives in Bonn", "ME has_sister April; April lives_in Bonn"),
        ("I moved in April", ""),
    ],
)
def test_a_claim_starts_when_the_person_says(text, expected):
    assert claims(text) == expected


def test_a_duration_counts_back_from_the_message():
    (claim,) = reading("been working for Halden Freight for six years now").claims
    assert claim.when.start.year == 2020


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Der Umzug von Lena wurde auf den 20. verschoben", "Lena move 2026-10-20"),
        ("Lena's move has been postponed to 21 November", "Lena move 2026-11-21"),
        ("Lena zieht am 14. November um", "Lena move 2026-11-14"),
        ("Lena's move was on 3 October", "Lena move 2026-10-03"),
        ("My brother is getting married in June", "ME.has_brother wedding 2027-06-01"),
        ("Timo heiratet im Juni", "Timo wedding 2027-06-01"),
        ("Am 5. Juni ist Timos Hochzeit", "Timo wedding 2027-06-05"),
        ("Tom is having knee surgery on Tuesday", "Tom operation 2026-10-20"),
        ("Mein Vater wird am Dienstag operiert", "ME.has_father operation 2026-10-20"),
        ("Nina is expecting a baby in March", "Nina birth 2027-03-01"),
        ("Nina bekommt im März ein Kind", "Nina birth 2027-03-01"),
        ("Tom starts at Korvex on Monday", "Tom new_job 2026-10-19"),
        ("Emma graduates in July", "Emma graduation 2027-07-01"),
        ("Egon geht im Dezember in Rente", "Egon retirement 2026-12-01"),
        ("Egon's funeral is on Friday", "Egon funeral 2026-10-23"),
        ("I'm moving to Kassel in November", ""),
        ("Lena is going to the dentist on Monday", ""),
        ("Lena might move in November", ""),
        ("Lena zieht morgen ein Kleid an", ""),
        ("Tom's report is due on Friday", ""),
    ],
)
def test_only_weighty_events_of_other_people_are_life_events(text, expected):
    assert events(text) == expected
