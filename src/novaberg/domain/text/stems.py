"""The stem that the inflected forms of a folded word share."""

import re
import threading

import Stemmer

from novaberg.domain.text.irregular import BASE_FORMS
from novaberg.domain.text.language import Language

# Snowball leaves German verbs half done: "wohnt", "gekauft" and "eingekauft" keep their marks.
_PARTICIPLE = re.compile(
    r"(ab|an|auf|aus|ein|fest|los|mit|nach|um|vor|weg|zu|zurueck)?ge(.{3,}(?:t|en))"
)
_PERSON_ENDING = re.compile(r"(?<=...[^aeiou])e?t$|(?<=...[aeiou])t$")


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.of = {"de": Stemmer.Stemmer("german", 0), "en": Stemmer.Stemmer("english", 0)}


_stemmers = _Stemmers()


def stem(word: str, language: Language) -> str:
    word = BASE_FORMS[language].get(word, word)
    if language == "en":
        return str(_stemmers.of["en"].stemWord(word))
    if participle := _PARTICIPLE.fullmatch(word):
        word = (participle[1] or "") + participle[2]
    return _PERSON_ENDING.sub("", _stemmers.of["de"].stemWord(word))
