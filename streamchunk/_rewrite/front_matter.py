"""YAML or TOML front matter. Whatever is not plainly a small, safe mapping is left as Markdown."""

from __future__ import annotations

import json
import re
from typing import Any, Final

from .._metadata import EMPTY, MAX_DEPTH, FrozenDict, freeze
from .rewriter import Rewriter

MAX_FRONT_MATTER: Final = 65536  # characters; nothing can be chunked while it is undecided

# Nothing is passed on while these are read, so after more than 16 the text is Markdown.
_BLANK_LINES = r"(?:[ \t]{0,256}\n){0,16}"
_OPENER: Final = re.compile(rf"{_BLANK_LINES}(---|\+\+\+)[ \t]*\n")
_UNFINISHED_OPENER: Final = re.compile(
    rf"{_BLANK_LINES}(?:[ \t]{{0,256}}|--?|\+\+?|(?:---|\+\+\+)[ \t]*)"
)
# After a blank line: a heading, or a line that is no entry. It need not wait for a closer.
_PLAINLY_MARKDOWN: Final = re.compile(
    rf"[ \t]*\n{_BLANK_LINES}(?:#[^\n]{{0,1024}}\n[ \t]*\n|[^\s#\[+][^:=\n]{{0,1024}}\n)"
)
_TOML_TEMPLATE: Final = r"(?<== )(?:\{\{|<%)[^\n]*"
_CLOSERS: Final = {
    "---": re.compile(r"\n(?:---|\.\.\.)[ \t]*\n"),
    "+++": re.compile(r"\n\+\+\+[ \t]*\n"),
}
# tomllib takes quadratic time and memory in the length of a dotted key.
_DEEP_TOML_KEY: Final = (
    rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){{{2 * MAX_DEPTH}}}"""
)


class FrontMatter(Rewriter):
    """Takes the front matter off. `metadata` is known once any text has been passed on."""

    metadata = EMPTY
    _held: str | None = ""
    _as_text = ""

    def feed(self, text: str, final: bool) -> str:
        if self._held is None:
            return text
        seen = len(self._held)
        text = self._held = self._held + text
        if (found := read_front_matter(text, final, seen)) is None:
            return ""
        (self.metadata, end), self._held = found, None
        self.map.omit(0, end, text.count("\n", 0, end - 1) + 1)
        return text[end:]

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        if self.metadata:
            self._as_text = self._as_text or json.dumps(self.metadata, ensure_ascii=False)
            states["front_matter"] = self._as_text
        return True

    def resume(self, states: dict[str, Any]) -> None:
        self.metadata, self._held = freeze(json.loads(states.get("front_matter", "{}"))), None

    @property
    def title(self) -> str:
        title = self.metadata.get("title")
        if not isinstance(title, str | int | float) or isinstance(title, bool):
            return ""
        return " ".join(str(title).split())


def read_front_matter(text: str, final: bool, seen: int = 0) -> tuple[FrozenDict, int] | None:
    """The metadata at the start of `text` and where the Markdown begins; None while undecided.

    `seen` is the length at which it was last undecided, so that no line is searched twice.
    """
    may_grow = not final and len(text) <= MAX_FRONT_MATTER
    opener = _OPENER.match(text, 0, MAX_FRONT_MATTER)
    if not opener:
        return None if may_grow and _UNFINISHED_OPENER.fullmatch(text) else (EMPTY, 0)
    head = text[: MAX_FRONT_MATTER + 1] + ("\n" if final else "")
    if _PLAINLY_MARKDOWN.match(head, opener.end()):
        return EMPTY, 0
    unsearched = max(opener.end() - 1, text.rfind("\n", 0, seen))
    closer = _CLOSERS[opener[1]].search(head, unsearched, MAX_FRONT_MATTER + 1)
    if not closer:
        return None if may_grow else (EMPTY, 0)
    source = head[opener.end() : closer.start() + 1]
    try:
        if (values := _read(source, is_yaml=opener[1] == "---")) is not None:
            return freeze(values), min(closer.end(), len(text))
    except (ValueError, RecursionError):
        pass
    return EMPTY, 0


def _read(source: str, is_yaml: bool) -> dict[str, Any] | None:
    lines = [line.strip() for line in source.split("\n")[:-1]]
    if is_yaml and lines and not lines[0]:
        trios = zip(lines, lines[1:], lines[2:], strict=False)
        if not lines[-1] or any(b.startswith("#") and not a + c for a, b, c in trios):
            return None  # prose, or a heading, between two rules
    if all(line[:1] in "#" for line in lines):
        return {} if all(lines) or not is_yaml else None
    from . import safe_yaml  # PyYAML takes a while to import

    values = safe_yaml.load(source) if is_yaml else _load_toml(source)
    return values if isinstance(values, dict) and values else None


def _load_toml(source: str) -> object:
    import tomllib

    if re.search(_DEEP_TOML_KEY, source):
        return None
    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(re.sub(_TOML_TEMPLATE, lambda found: json.dumps(found[0]), source))
