"""Sentences that only look like facts, each beside a similar one that is a fact."""

import pytest

from tests.reader.support import claims


@pytest.mark.parametrize(
    ("look_alike", "statement", "expected"),
    [
        ("Ich bin Choleriker", "Ich bin Optiker", "ME works_as Optiker"),
        ("Ich bin Hobbybäcker", "Ich bin Feinbäcker", "ME works_as Feinbäcker"),
        ("Ich bin ein guter Tänzer", "Ich bin Tänzer", "ME works_as Tänzer"),
        ("Heute bin ich Fahrer", "Früher war ich Koch, heute bin ich Arzt", "ME works_as Arzt"),
        ("Ich bin bald Ärztin", "Ich bin ab Januar Ärztin", "ME works_as Ärztin 2027-01-01"),
        ("On Saturday I'm a waiter", "I'm a waiter", "ME works_as waiter"),
        ("Ich arbeite als Erstes die Liste ab", "Ich arbeite als Koch", "ME works_as Koch"),
        ("Ich arbeite bei Tageslicht", "Ich arbeite bei Blaupunkt", "ME works_at Blaupunkt"),
        ("Ich arbeite bei offenem Fenster", "ich arbeite bei korvex", "ME works_at korvex"),
        ("Ich arbeite für die Prüfung", "Ich arbeite bei der Allianz", "ME works_at Allianz"),
        ("Ich lebe in Kartons", "Ich lebe in Bruchsal", "ME lives_in Bruchsal"),
        ("Bis Freitag wohne ich in Köln", "Ich wohne in Köln", "ME lives_in Köln"),
        ("I live in Ulm today", "I moved to Ulm today", "ME lives_in Ulm 2026-10-17"),
        ("Ich komme aus Neugier", "Ich komme aus Husum", "ME comes_from Husum"),
        ("Tofu kommt aus China", "Lena kommt aus China", "Lena comes_from China"),
        ("Sag meinem Chef Klartext", "Mein Chef Okko nervt", "ME has_boss Okko"),
        ("Darf mein Hund Kekse essen?", "Mein Hund Keks bellt", "ME has_pet Keks; Keks is_a Hund"),
        ("Google ist mein bester Freund", "Okko ist mein bester Freund", "ME has_friend Okko"),
        ("Mein Name ist egal", "Mein Name ist Anna Koch", "ME named Anna Koch"),
        ("Na super, ich liebe Regen", "Ich liebe Regen", "ME likes Regen"),
        ("Ich mag keinen Zucker im Tee", "Ich mag keinen Zucker", "ME dislikes Zucker"),
        ("I love the dark sky", "I love the ocean", "ME likes ocean"),
        ("I'm allergic to mornings", "I'm allergic to kiwi", "ME allergic_to kiwi"),
        ("Ich spiele am Samstag Golf", "Ich spiele jeden Samstag Golf", "ME has_hobby Golf"),
        ("Tom wohnt in Ulm, sagt Eva", "Tom wohnt in Ulm", "Tom lives_in Ulm"),
        ("In Minecraft bin ich Architekt", "Ich bin Architekt", "ME works_as Architekt"),
    ],
)
def test_a_look_alike_is_told_from_a_statement(look_alike, statement, expected):
    assert (claims(look_alike), claims(statement)) == ("", expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meine Freundin Lea ruft an", ""),
        ("Meine Freundin Lea ist verliebt", ""),
        ("Meine beste Freundin Lea ruft an", "ME has_friend Lea"),
        ("Lea ist eine Freundin von mir", "ME has_friend Lea"),
        ("Meine Freundin Lea und ich sind ein Paar", "ME has_partner Lea"),
    ],
)
def test_a_freundin_is_a_friend_or_a_partner_only_if_the_sentence_says_which(text, expected):
    assert claims(text) == expected


def test_asking_back_leaves_the_statement_standing():
    assert claims("Ich wohne in Ulm und du?") == "ME lives_in Ulm"


def test_the_last_of_two_undated_homes_holds():
    assert claims("Ich bin nach Köln gezogen, jetzt wohne ich in Bonn") == "ME lives_in Bonn"
