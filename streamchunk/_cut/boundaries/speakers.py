"""The label with which a line of a transcript names its speaker, as people and tools write it."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

# A longer label, or a name of more than six words, is text.
MAX_LABEL: Final = 120  # characters, with the margin and any time
_MAX_UNSPACED_NAME: Final = 8  # characters; more of a script without spaces are a clause

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AaPp][Mm])?"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? "
_TIMES = rf"(?:{_DATE})?{_CLOCK}(?: ?(?:-{{1,2}}>?|–) ?{_CLOCK})?"
_TIME = rf"[\[(]?{_TIMES}[\])]?"
_EMPHASIS = r"[*_]{0,3}+"
_WORD = r"[^\s*`\[\]()<>{}|\\/=\"“”:;,!?：；，。、！？（）]{1,30}?"
_NAME = rf"(?=[^\W\d_]){_WORD}(?:,? {_WORD}){{0,5}}?"
_ASIDE = r" ?[(\[（][^\n()\[\]]{1,40}[)\]）]"  # a role or a time
_COLON = rf"(?::{_EMPHASIS}(?=\s)|：{_EMPHASIS})"
_LABEL: Final = re.compile(
    rf"[ >]*+(?P<before>{_EMPHASIS}{_TIME}{_EMPHASIS} (?:[-–] )?)?"
    rf"(?P<marked>{_EMPHASIS}\[?)(?P<name>{_NAME})\]?{_EMPHASIS}"
    rf"(?:(?P<after> +(?:[-–] )?{_EMPHASIS}{_TIME}{_EMPHASIS})(?:{_COLON}| *(?=\n))"
    rf"|(?:{_ASIDE}{_EMPHASIS})? ?{_COLON})"
)
# Words of a name that need no capital.
_LOWER_CASE: Final = re.compile(
    r"user|assistant|system|human|agent|customer|caller|member|(?:speaker|spk)_?\d*"
)
_PARTICLES: Final = frozenset("van von der den de del da di du la le bin al of the".split())


class Label(NamedTuple):
    name: str
    end: int
    is_name: bool  # and not just any few words before a colon
    is_timed: bool


def read_label(text: str, start: int, end: int) -> Label | None:
    """What may be a label at the start of a line."""
    end = min(end, start + MAX_LABEL)
    if text.find(":", start, end) < 0 and text.find("：", start, end) < 0:
        return None  # as for most lines, and the pattern is slow to say so
    if not (found := _LABEL.match(text, start, end)):
        return None
    name = found["name"]
    is_name = _is_name(name)
    if found["after"] and not is_name:
        return None  # "we leave at 10:30"
    is_timed = bool(found["before"]) and (is_name or " " not in name)
    return Label(name, found.end(), is_name or is_timed or bool(found["marked"]), is_timed)


def _is_name(name: str) -> bool:
    words = name.split()
    if name.lower() == name.upper():  # a script without capitals
        is_unspaced = "\u2e80" <= name[0] <= "\u9fff"
        return len(words) <= 3 and not (is_unspaced and len(name) > _MAX_UNSPACED_NAME)
    if words[0] in _PARTICLES or words[-1] in _PARTICLES:
        return False
    return all(
        not word[0].islower() or word in _PARTICLES or _LOWER_CASE.fullmatch(word) for word in words
    )
