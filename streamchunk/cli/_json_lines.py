"""JSON Lines that are safe to print, and to split at any line end."""

from __future__ import annotations

import json
import re

# JSON allows these bare, but a terminal acts on some and `str.splitlines` splits at others.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def json_line(value: object) -> bytes:
    line = _ENCODE(value)
    data = line.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its escape
    if b"\x7f" in data or b"\xc2" in data or "\u2028" in line or "\u2029" in line:
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
        data = line.encode("utf-8", "backslashreplace")
    return data + b"\n"
