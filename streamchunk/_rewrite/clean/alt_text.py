"""Alt text that says nothing, since a tool has filled it with the name of a file."""

import re
from typing import Final

from .targets import IMAGE_TYPES

_MAX_NAME: Final = 260  # characters, as in a path on Windows
_EXTENSION: Final = re.compile(rf"(?i)\.(?:{IMAGE_TYPES}|tiff?|heic|[ew]mf)\Z")
_WINDOWS_PATH = r"[A-Za-z]:\\.*"
_DATED = r"(?i:screen ?shot|pasted image|cleanshot|whatsapp image) \d(?:[\d\s._:@x()-]|at|[AP]M)*"
_COPY = r"\S+ \(\d+\)"
_STEM: Final = re.compile(rf"\S+|{_COPY}|{_WINDOWS_PATH}|{_DATED}")


def is_file_name(alt: str, target: str) -> bool:
    """With blanks it may be a sentence that ends in a name, unless the target has them too."""
    if len(alt) > _MAX_NAME or not (extension := _EXTENSION.search(alt)):
        return False
    return bool(_STEM.fullmatch(alt, 0, extension.start())) or alt in target.replace("%20", " ")
