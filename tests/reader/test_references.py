import pytest

from novaberg.domain.reader import names_in
from tests.reader.support import claims, reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My sister lives in Bonn", "ME.has_sister lives_in Bonn"),
        ("My sister's husband works at Korvex", "ME.has_sister.has_spouse works_at Korvex"),
        ("Der Mann meiner Schwester wohnt in Bonn", "ME.has_sister.has_spouse lives_in Bonn"),
        ("My aunt lives in Bonn", ""),
        ("My aunt Vera lives in Bonn", "Vera lives_in Bonn"),
        ("A friend of my sister lives in Bonn", ""),
        ("My sister lives in Bonn. Her name is Lena.", "Lena lives_in Bonn; ME has_sister Lena"),
        ("I met Lena and Mia. She lives in Bonn.", ""),
        ("I met Lena and Tom. She lives in Bonn.", "Lena lives_in Bonn"),
        ("Lena’s cat is called Mo 🐈", "Lena has_pet Mo; Mo is_a cat"),
        ("That's great, Caroline!", ""),
        ("I'm here for you, Caroline", ""),
    ],
)
def test_each_claim_is_about_the_right_one(text, expected):
    assert set(claims(text).split("; ")) == set(expected.split("; "))


def test_one_sentence_may_mix_the_languages():
    found = claims("Ich wohne in Bonn and my sister Lena is a nurse").split("; ")
    assert sorted(found) == ["Lena works_as nurse", "ME has_sister Lena", "ME lives_in Bonn"]


def test_a_pet_is_typed_as_an_animal():
    types = [claim.subject_type for claim in reading("My cat is called Brisket").claims]
    assert types == ["person", "animal"]


@pytest.mark.parametrize(
    ("earlier", "text", "expected"),
    [
        (["My sister Lena called"], "She lives in Bonn", "Lena lives_in Bonn"),
        (["Mein Bruder war da", "war schön"], "Er wohnt in Ulm", "ME.has_brother lives_in Ulm"),
        (["I have a cat"], "She's called Brisket", "ME has_pet Brisket; Brisket is_a cat"),
        (["My brother Timo called"], "She lives in Bonn", ""),
        ([], "She lives in Bonn", ""),
    ],
)
def test_a_pronoun_reaches_into_earlier_messages(earlier, text, expected):
    assert claims(text, earlier) == expected


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        (["Let's role play!", "I draw my sword"], ""),
        (["Lass uns ein Rollenspiel machen"], ""),
        (["Let's role play!", "ok, end of role play"], "ME lives_in Bonn"),
        (["In my novel the hero dies"], "ME lives_in Bonn"),
        (["I love role playing games"], "ME lives_in Bonn"),
        (["Lass uns morgen Schach spielen"], "ME lives_in Bonn"),
    ],
)
def test_a_role_play_lasts_until_it_is_ended(earlier, expected):
    assert claims("I live in Bonn", earlier) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where does Lena's brother Timo live?", ["Lena", "Timo"]),
        ("That's when I met Oswin at the Grand Canyon, on Monday", ["Oswin", "Grand Canyon"]),
        ("Wie geht es Lenas Katze in Kassel?", ["Lena", "Kassel"]),
        ("Im März kaufe ich Blumen und einen Staubsauger", []),
        ("was macht lena gerade", ["lena"]),
        ("What's new? Let's talk in May.", []),
        ("We made the Finals, so Congrats to us", []),
        ("Ich lebe in Kartons und arbeite bei Kerzenschein", []),
        ("Darf mein Hund Trauben fressen?", []),
        ("Ich bin bei Kranich Software angestellt", ["Kranich Software"]),
    ],
)
def test_names_are_told_from_other_capitals(text, expected):
    assert names_in(text) == expected
