import unicodedata

import pytest

from tests.importing.support import reasons

CLEAN = (
    "id,role,text,at\n"
    '1,user,"„Gruß“ aus Köln, für 5 €",2024-03-01 09:15\n'
    '2,assistant,"Schön!\n{""a"": 1}\nUnd ""du""?",2024-03-25 18:00\n'
)
SAID = [
    ("user", "„Gruß“ aus Köln, für 5 €", "2024-03-01T08:15:00+00:00"),
    ("assistant", 'Schön!\n{"a": 1}\nUnd "du"?', "2024-03-25T17:00:00+00:00"),
]


def separated(separator):
    return CLEAN.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


def with_times(first, second, heading="at"):
    timed = CLEAN.replace("2024-03-01 09:15", first).replace("2024-03-25 18:00", second)
    return timed.replace(",at\n", f",{heading}\n")


SAVED = {
    **{
        name: CLEAN.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "nfd": unicodedata.normalize("NFD", CLEAN),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "spaces": separated(", "),
    "sep line": "sep=^\n" + separated("^"),
    "titles": 'My "chats\nExported,2025-01-01\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n2,", "\n\n,,,\n  \n2,") + ",,,\n\n",
    "trailing separator": with_times("2024-03-01 09:15,", "2024-03-25 18:00,", "at,"),
    "joined": CLEAN.replace("\n2,", "\n\ufeffid,role,text,at\n2,"),
    "fence": f"```csv\n{CLEAN}```",
    "no last newline": CLEAN.rstrip(),
    "german": CLEAN.replace("id,role,text,at", " ID , ROLLE ,Nachricht,Zeit-Stempel")
    .replace("user", " Benutzer ")
    .replace("assistant", "KI:"),
    "dots": with_times("01.03.2024 09:15", "25.03.24 18:00 Uhr"),
    "day first": with_times("01/03/2024 09:15", "25/03/2024 18:00"),
    "month first": with_times("3/1/24 9:15 AM", "3/25/24 6:00 PM"),
    "serials": with_times("45352.385416667", '"45376,75"'),
    "two serials": with_times("45352,0.385416667", "45376,18:00", "Date,Time"),
    "two columns": with_times("01.03.2024,09:15", "25.03.2024,18:00", "Datum,Uhrzeit"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_is_the_clean_one(memory, name):
    report = memory.take(SAVED[name])

    assert memory.each("role", "text", "at") == SAID
    assert report["skipped"] == 0
    assert memory.take(CLEAN)["accepted"] == 0


@pytest.mark.parametrize(
    "content",
    [
        with_times("2024-03-01 08:15", "2024-03-25 17:00", "Time (UTC)"),
        with_times("2024-03-01 17:15,Asia/Tokyo", "2024-03-25 19:00,+02:00", "at,timezone"),
    ],
)
def test_a_zone_beside_the_time_counts(memory, content):
    memory.take(content)

    assert memory.each("role", "text", "at") == SAID


def test_rows_that_cannot_be_trusted_are_skipped_with_their_line(memory):
    report = memory.take(
        "role,text,at\n"
        'user,"Hi" she said,2024-03-01\n'
        "user,Well, no,2024-03-01\n"
        "Anna,Who am I,2024-03-01\n"
        "user,Never,31.02.2024\n"
        "user,,2024-03-01\n"
    )

    assert memory.each("text") == ['"Hi" she said']
    assert [entry["examples"] for entry in report["skipped_by_reason"]] == [
        ["line 3"],
        ["line 4"],
        ['line 5, "31.02.2024"'],
        ["line 6"],
    ]
    assert "--speaker" in str(reasons(report))


def test_an_unknown_heading_over_times_is_not_passed_over(memory):
    table = with_times("2024-03-01 09:15", "2024-03-25 18:00", "Notiert")

    assert '--column at="Notiert"' in memory.refusal(table)
    assert "Notiert" in memory.refusal(table, columns={"at": "mistyped"})
    memory.take(table, columns={"at": "notiert"})
    assert memory.each("role", "text", "at") == SAID
    assert memory.take(table, columns={"at": ""})["without_time"] == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет, как дела", "cp1251"), ("Grüße aus Köln", "mac-roman"), ("Grüße, schön", "cp850")],
)
def test_another_code_page_is_not_taken_for_windows_1252(memory, text, encoding):
    content = f'role,text\nuser,"{text}"\n'.encode(encoding)

    assert "--encoding" in memory.refusal(content)
    memory.take(content, encoding=encoding)
    assert memory.each("text") == [text]


def test_the_only_accent_may_come_last(memory):
    memory.take(("role,text\n" + f"user,{'x' * 99_000}\n" * 12 + "user,Café").encode("cp1252"))

    assert memory.each("text")[-1] == "Café"


def test_mixed_encodings_are_refused(memory):
    mixed = "role,text\nuser,Köln\n".encode() + "user,Köln\n".encode("cp1252")

    assert "line 3" in memory.refusal(mixed)
