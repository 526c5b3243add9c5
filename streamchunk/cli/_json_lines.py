"""JSON Lines that are safe to print, and to split at any line end."""

from __future__ import annotations

import json
import re

# JSON allows these bare, but a terminal acts on some and `str.splitlines` splits at others.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")


def json_line(value: object) -> bytes:
    line = json.dumps(value, ensure_ascii=False)
    if not line.isascii() or "\x7f" in line:
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line.encode("utf-8", "backslashreplace") + b"\n"  # a lone surrogate becomes its escape
