"""Whether the character's reply only acknowledges what the person said."""

from novaberg.domain.reader.grammar import grammars
from novaberg.domain.reader.names import names_in
from novaberg.domain.reader.tokens import sentences

MAX_CHARS = 2_000
# Enough of a word to see "wohnst" in "wohne".
STEM_CHARS = 4
_SAYS_NOTHING_NEW = ("FUNCTION", "ADVERB", "INTERJECTION", "GREETING", "BE", "HAVE", "BREAK")
_LISTENER = frozenset({"you", "your", "du", "dein", "deine"})
_ACKNOWLEDGING = """
    ok okay alright right sure got see noted note understood understand thanks thank telling tell
    sharing letting know remember keep mind will hear sounds good great nice lovely wonderful cool
    interesting exciting glad sorry congratulations anything else more help can so
    alles klar gut schön toll super prima danke verstanden verstehe notiert gemerkt merke merken
    wissen weiß hören klingt spannend interessant freut tut leid glückwunsch ordnung erzähl werde
"""


def only_acknowledges(reply: str, message: str) -> bool:
    """False if the reply asks or claims something that the message did not say."""
    if len(reply) > MAX_CHARS:
        return False
    said = {t.word[:STEM_CHARS] for one in sentences(message[:MAX_CHARS]) for t in one.tokens}
    if any(name.casefold()[:STEM_CHARS] not in said for name in names_in(reply)):
        return False
    for sentence in sentences(reply):
        words = [token.word.partition("'")[0] for token in sentence.tokens]
        new = [word for word in words if word and word[:STEM_CHARS] not in said and _tells(word)]
        # One new word is a remark ("a lovely city"), unless it is asked or said of the person.
        pointed = sentence.asks or not _LISTENER.isdisjoint(words)
        if len(new) > (0 if pointed else 1) or any(word[0].isdigit() for word in new):
            return False
    return True


def _tells(word: str) -> bool:
    if word in _LISTENER or word in _ACKNOWLEDGING.split():
        return False
    return all(grammar.tags_of(word).isdisjoint(_SAYS_NOTHING_NEW) for grammar in grammars())
