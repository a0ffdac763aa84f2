import json

from tests.importing.support import MARCH_1, chatgpt
from tests.operations.support import texts_said

TABLE = "Datum;Rolle;Nachricht\n01.03.2024 09:15;Tova;Meine Schwester Lena wohnt in Köln.\n"


def test_an_export_is_remembered_once_and_what_is_forgotten_stays_so(app, command, memory):
    chat = chatgpt("My sister Lena lives in Hamburg.", "How nice.", "My password is zibblefrotz.")
    path = memory.zipped({"conversations.json": [chat]})

    assert "dry run" in command(app, "import", path, "--user", "tova", "--dry-run")
    assert "Imported 3 new messages" in command(app, "import", path, "--user", "tova")
    app.settle()
    found = app.recall("Lena Hamburg")["memories"][0]
    secret = app.recall("zibblefrotz")["memories"][0]
    app.delete(f"/gedaechtnis/tova/messages/{secret['message_id']}")
    again = json.loads(command(app, "import", path, "--user", "tova", "--json"))

    assert (found["at"], found["role"]) == ("2024-03-01T09:15:00+01:00", "user")
    assert (again["accepted"], again["duplicates"]) == (0, 3)
    assert texts_said(app) == ["My sister Lena lives in Hamburg.", "How nice."]


def test_flags_zones_and_limits_against_the_server(start, command, tmp_path):
    def imported(content, *flags, code=0):
        file.write_text(content, encoding="utf-8")
        printed = command(app, "import", file, "--json", *flags, code=code)
        return printed if code else json.loads(printed)

    app, file = start(connector="none", workers=()), tmp_path / "chats.csv"
    app.http.put("/users/tova/settings", json={"timezone": "Asia/Tokyo"}).raise_for_status()
    tova, long = ("--user", "tova"), f"m1,user,{'word ' * 25_000},{MARCH_1},{'n' * 300}\n"

    assert imported(TABLE, *tova)["first"] == "2024-03-01T09:15:00+09:00"
    elsewhere = imported(TABLE, *tova, "--character", "ada", "--timezone", "Europe/Berlin")
    assert (elsewhere["accepted"], elsewhere["first"]) == (1, "2024-03-01T09:15:00+01:00")
    assert imported(f"id,role,text,at,name\n{long}", *tova)["accepted"] == 2
    assert [imported("id,role,text\nm1,user,Other\n", *tova)["accepted"] for _ in "12"] == [1, 0]
    assert "Add --user" in imported(TABLE, code=1)
    for flag in ("--timezone", "--encoding", "--column", "--speaker"):
        assert flag in imported(TABLE, *tova, flag, "nonsense", code=1)

    own = command(app, "export", *tova)
    assert imported(own, "--user", "copy", "--dry-run")["format"] == "novaberg"
    assert "no such user" in command(app, "export", "--user", "copy", code=1)
