import pytest

from novaberg.importing.times.stamps import UnreadableTimeError, read_stamp
from tests.importing.support import MARCH_1, chatgpt

SPELLINGS = {
    "2023-06-19T14:20:00": [
        *("June 19, 2023 2:20pm", "Monday, June 19th, 2023 at 2:20 P.M.", "19-Jun-23 14:20"),
        *("Mo., 19. Juni 2023 um 14.20 Uhr", "2023/6/19 14:20", "2023.06.19 14:20:00"),
        *("2023-6-19@14h20m00s", "20230619T142000", 20230619142000, "14:20, 19 June 2023"),
        *("19.06.2023, 14:20", "6/19/2023 2:20\u202fPM", "19.6.2023 14.20", 45096.597222222),
    ],
    "2023-06-19T14:20:00+00:00": [
        *(1687184400, 1687184400.0, "1687184400000", 1687184400000000, "1.687184400E9"),
        *("2023-06-19t14:20z", "2023-06-19 14:20:00 UTC", "Mon, 19 Jun 2023 14:20:00 GMT"),
        *("2023-06-19 14:20:00+00", "2023-06-19 14:20:00 +0000 UTC"),
    ],
    "2023-06-19T14:20:00+02:00": [
        *("2023-06-19T14:20:00+0200", "Mon Jun 19 14:20:00 CEST 2023", "19.06.2023 14:20 MESZ"),
        "Mon Jun 19 2023 14:20:00 GMT+0200 (Mitteleuropäische Sommerzeit)",
    ],
    "2024-06-05T14:56:50.082000": ["2024-6-5 @14h 56m 50s 82ms", "2024-06-05 14:56:50,082"],
    "2024-03-01T00:00:00": ["1. März 2024", "01-Mrz-24", "Mar 1 2024 12am", 20240301, 45352],
}


@pytest.mark.parametrize(("meant", "spellings"), SPELLINGS.items())
def test_spellings(meant, spellings):
    for spelling in spellings:
        assert [at.isoformat() for at in read_stamp(spelling).readings.values()] == [meant]


def test_nothing_is_filled_in_or_passed_over():
    for spelling in [
        *(
            "gestern",
            "01.03.99",
            "14:20",
            "June 2023",
            "19 June",
            "2023",
            "31.02.2024",
            "1.70928E+12",
            12,
            -5,
        ),
        *("2023-06-19 14:20 IST", "2023-06-19 25:00", "0001-01-01T00:00:00", "19 6 2023", True),
        *("2023-06-19 or so", "2023-06-19 14:20 - 15:30", float("inf"), "2023-06-19 14:20+99:00"),
    ]:
        with pytest.raises(UnreadableTimeError):
            print(spelling, read_stamp(spelling))


def dated(*times):
    return "role,text,at\n" + "".join(f"user,m{n},{at}\n" for n, at in enumerate(times))


def test_ambiguous_days_stop_the_import_until_a_flag_or_a_later_row_settles_them(memory):
    refusal = memory.refusal(dated("03/03/2024", "01/03/2024 09:15"))
    assert 'line 3, "01/03/2024 09:15"' in refusal
    assert "--date-order dmy" in refusal

    memory.take(dated("01/03/2024 09:15"), date_order="dmy")
    assert memory.seconds() == [0]
    assert memory.take(dated("03/01/2024 09:15", "03/25/2024"))["accepted"] == 1


def test_dates_that_contradict_each_other_or_the_flag_stop_the_import(memory):
    assert "mixes the order" in memory.refusal(dated("25/03/2024", "03/25/2024"))
    assert 'line 2, "25/03/2024"' in memory.refusal(dated("25/03/2024"), date_order="mdy")
    assert "--date-order ymd" in memory.refusal(dated("24-03-01"))
    assert "ambiguous" in memory.refusal(dated("25.03.2024", "01/03/2024"))


def test_a_missing_time_borrows_one_that_keeps_the_order(memory):
    report = memory.take(dated("", "n/a", MARCH_1, "", "", MARCH_1 + 60, "", MARCH_1 + 60, ""))

    assert memory.each("text") == [f"m{number}" for number in range(9)]
    assert memory.seconds() == [-0.002, -0.001, 0, 0.001, 0.002, 60, 60, 60, 60.001]
    assert report["borrowed_times"] == 6


def test_an_export_falls_back_on_the_start_of_the_chat(memory):
    chat = chatgpt("a", "b")
    chat["mapping"]["m0"]["message"]["create_time"] = None
    chat["mapping"]["m1"]["message"]["create_time"] = "soon"

    assert memory.take([chat])["unreadable_times"] == 1
    assert memory.seconds() == [0, 0.001]


def test_the_hour_that_comes_twice_keeps_its_order(memory):
    memory.take(dated("2024-10-27 02:50", "2024-10-27 02:10"))

    assert memory.each("at") == ["2024-10-27T00:50:00+00:00", "2024-10-27T01:10:00+00:00"]
