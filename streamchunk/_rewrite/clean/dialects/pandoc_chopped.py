"""Words that pandoc has chopped, because they are wider than their column in a grid table.

It chops from the right, and leaves no mark: `Termination` in ten columns is `T`, and `ermination`
below it. A word that just fills its column looks the same, so parts are joined only in a table
that has shown one which can be no word.
"""

import re
from itertools import pairwise
from typing import Final

_NO_WORD: Final = re.compile(r"\*{1,3}|\**[b-zB-HJ-Z]")
_GOES_ON: Final = re.compile(r"[a-z*-]")
_TOO_NARROW_FOR_WORDS: Final = 3  # characters
_SHORT_WORDS: Final = frozenset(
    "all an and any are as at be by each for from has in is it its may must no not of on or per "
    "that the this to was will with".split()
)


def shows_chopping(pieces: list[str], room: int) -> bool:
    """`pieces` are the lines of a cell, and `room` is the width of its text."""
    return any(
        _NO_WORD.fullmatch(above) and _fills(below, room)
        for above, below in pairwise(pieces)
        if below[:1].islower() or (above[-1:] == "*" and room > 1)
    )


def mended(pieces: list[str], room: int) -> list[str]:
    words: list[list[str]] = []
    for above, below in pairwise(["", *pieces]):
        if _is_one_word(above, below, room, is_first=bool(words) and len(words[-1]) == 1):
            words[-1].append(below)
        else:
            words.append([below])
    return ["".join(parts) for parts in words]


def _is_one_word(above: str, below: str, room: int, is_first: bool) -> bool:
    if not above or " " in above or not _fills(below, room):
        return False
    if room <= _TOO_NARROW_FOR_WORDS or (is_first and not above.strip("*")):
        return True
    if above[-1] in ",;:" or (is_first and above.lower() in _SHORT_WORDS):
        return False
    return _GOES_ON.match(below) is not None


def _fills(piece: str, room: int) -> bool:
    return 0 < len(piece) == room and " " not in piece
