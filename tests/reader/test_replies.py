import pytest

from novaberg.domain.reader.replies import only_acknowledges

SAID = "My sister Lena lives in Hamburg."


@pytest.mark.parametrize(
    "reply",
    [
        "Noted.",
        "Thanks for telling me, I'll remember that.",
        "So your sister lives in Hamburg. Hamburg is a lovely city!",
        "Alles klar, das merke ich mir.",
    ],
)
def test_an_acknowledgement_adds_nothing(reply):
    assert only_acknowledges(reply, SAID)


@pytest.mark.parametrize(
    "reply",
    [
        "And you live in Bonn, right?",
        "Okay. You are a nurse.",
        "Und du wohnst in Bonn, oder?",
        "Spiders have six legs.",
    ],
)
def test_another_question_or_claim_is_no_acknowledgement(reply):
    assert not only_acknowledges(reply, SAID)
