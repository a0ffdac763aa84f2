"""Text and file names, in whichever encoding they were saved."""

import codecs
import os
import re
import unicodedata
from pathlib import PurePath

HEAD_BYTES = 512
MIN_ZERO_SHARE_OF_UTF16 = 0.2
MAX_CONTROL_SHARE = 0.02
# UTF-32's little-endian mark begins like that of UTF-16, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")


def decoded(content: bytes) -> str | None:
    """With "\\n" for every kind of line end. None if it is no text."""
    wide = _wide_encoding(content[:HEAD_BYTES])
    text = content.decode(wide, "replace") if wide else _narrow(content)
    if len(_CONTROL.findall(text)) > len(text) * MAX_CONTROL_SHARE:
        return None
    return _CONTROL.sub(" ", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def shown(name: str | PurePath) -> str:
    """A name as people type it, whether the disk has it decomposed or in Windows-1252."""
    return unicodedata.normalize("NFC", _narrow(os.fsencode(name)))


def _narrow(content: bytes) -> str:
    """UTF-8, and Windows-1252 for each byte that does not fit: one file can hold both."""
    return _STRAY_BYTE.sub(
        lambda stray: stray[0].encode(errors="surrogateescape").decode("cp1252", "replace"),
        content.decode(errors="surrogateescape"),
    )


def _wide_encoding(head: bytes) -> str | None:
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) <= len(head) * MIN_ZERO_SHARE_OF_UTF16:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
