"""Whether a line in the shape of a link definition is one.

CommonMark takes any word for a target, so `[Ann]: Yes.` would define a link, and a transcript
would have no text.
"""

import re
from enum import Enum
from typing import Final

_PARTS: Final = re.compile(r"\s*\[((?:[^\[\]\\]|\\.)+)\]:\s*(?:<([^<>\n]*)>|(\S+))", re.S)
_NEVER_SPEAKS: Final = re.compile(r"[\W_]+|comment|_metadata_:.*|`.*`", re.I)
_URL: Final = re.compile(r"[A-Za-z][\w+.-]*://|(?:mailto|tel|data|xref|doi|urn|ref|doc):\S", re.A)
_SPOKEN: Final = re.compile(r"[。，、！？；：…“”「」،؟।]|\w[.!,;]\Z|\.\.\.")
_PATH: Final = re.compile(
    r"""
    (?: [/\#?{$] | \.\.?(?:/|\Z) | [~@]/ )      # it starts as a path, a fragment or a template does
    | .* \.[a-z][a-z0-9]{0,7} (?:[/\#?]|\Z)     # it names a file or a host
    | .* \.(?:PNG|JPE?G|PDF|MD) \Z
    | [\w.%-]+ (?: /[\w.%-]*/ | /\Z | \#[\w-] | ::\w )
    """,
    re.X,
)
_SLUG: Final = re.compile(r"[a-z][a-z0-9]*(?:[-_/][a-z0-9]+)*")


class Target(Enum):
    ADDRESS = "address"
    NAME = "name"  # such as `index`, which may be a page or a word
    SPEECH = "speech"


def target_of(definition: str) -> Target:
    if not (found := _PARTS.match(definition)):
        return Target.SPEECH
    label, target = found[1], found[3] or found[2]
    if not target or _NEVER_SPEAKS.fullmatch(label) or _URL.match(target):
        return Target.ADDRESS
    if _SPOKEN.search(target) and not target.startswith(("/", "#", "./", "../")):
        return Target.SPEECH
    if _PATH.match(target):
        return Target.ADDRESS
    if not _SLUG.fullmatch(target):
        return Target.SPEECH
    return Target.ADDRESS if label.islower() and not target.isalnum() else Target.NAME
