"""YAML or TOML front matter. Whatever is not plainly a small, safe mapping is left as Markdown."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from .._metadata import EMPTY, MAX_DEPTH, FrozenDict, freeze
from .._text.rewriter import Rewriter

MAX_FRONT_MATTER = 65536  # characters; nothing can be chunked while it is undecided
_MAX_EXPANDED = 4 * MAX_FRONT_MATTER  # what YAML aliases may expand it to

_OPENER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[ \t]*[^ \t\n])")
_UNFINISHED_OPENER = re.compile(r"-{0,2}|\+{0,2}|(?:---|\+\+\+)[ \t]*(?:\n[ \t]*)?")
_CLOSERS = {
    "---": re.compile(r"\n(?:---|\.\.\.)[ \t]*\n"),
    "+++": re.compile(r"\n\+\+\+[ \t]*\n"),
}
# tomllib takes quadratic time and memory in the length of a dotted key.
_DEEP_TOML_KEY = (
    rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){{{2 * MAX_DEPTH}}}"""
)


class FrontMatter(Rewriter):
    """Takes the front matter off. `metadata` is known once any text has been passed on."""

    metadata = EMPTY
    _held: str | None = ""

    def feed(self, text: str, final: bool) -> str:
        if self._held is None:
            return text
        seen = len(self._held)
        text = self._held = self._held + text
        if (found := read_front_matter(text, final, seen)) is None:
            return ""
        (self.metadata, end), self._held = found, None
        self.map.omit(0, end, text.count("\n", 0, end))
        return text[end:]

    @property
    def title(self) -> str:
        title = self.metadata.get("title")
        if not isinstance(title, str | int | float) or isinstance(title, bool):
            return ""
        # Escapes such as "\\ud83c\\udf89" reach us as two halves of one character.
        whole = str(title).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return " ".join(whole.split())


def read_front_matter(text: str, final: bool, seen: int = 0) -> tuple[FrozenDict, int] | None:
    """The metadata at the start of `text` and where the Markdown begins; None while undecided.

    `seen` is the length at which it was last undecided, so that no line is searched twice.
    """
    may_grow = not final and len(text) <= MAX_FRONT_MATTER
    opener = _OPENER.match(text, 0, MAX_FRONT_MATTER)
    if not opener:
        return None if may_grow and _UNFINISHED_OPENER.fullmatch(text) else (EMPTY, 0)
    head = text[: MAX_FRONT_MATTER + 1] + ("\n" if final else "")
    unsearched = max(opener.end() - 1, text.rfind("\n", 0, seen))
    closer = _CLOSERS[opener[1]].search(head, unsearched, MAX_FRONT_MATTER + 1)
    if not closer:
        return None if may_grow else (EMPTY, 0)
    load = _load_yaml if opener[1] == "---" else _load_toml
    try:
        values = load(head[opener.end() : closer.start() + 1])
        if isinstance(values, dict) and values:
            return freeze(values), min(closer.end(), len(text))
    except (ValueError, RecursionError):
        pass
    return EMPTY, 0


def _load_toml(source: str) -> object:
    import tomllib

    return None if re.search(_DEEP_TOML_KEY, source) else tomllib.loads(source)


def _load_yaml(source: str) -> object:
    import yaml

    try:
        return yaml.load(source, _bounded_loader())
    except (yaml.YAMLError, LookupError, AttributeError, TypeError, ArithmeticError):
        return None  # PyYAML's constructors let these through for values such as `!!bool x`


@cache
def _bounded_loader() -> Any:
    import yaml

    class BoundedLoader(yaml.SafeLoader):
        """Refuses deep nesting and alias bombs while composing, before anything is expanded."""

        def __init__(self, source: str) -> None:
            super().__init__(source)
            self._depth = 0
            self._expanded = 0
            self._sizes: dict[int, int] = {}

        def compose_node(self, parent: Any, index: Any) -> Any:
            is_alias = self.check_event(yaml.AliasEvent)
            before = self._expanded
            self._depth += 1
            if self._depth > MAX_DEPTH:
                raise ValueError("nested too deeply")
            node = super().compose_node(parent, index)
            self._depth -= 1
            if is_alias:  # an alias to an unfinished node is a cycle
                self._expanded += self._sizes.get(id(node), _MAX_EXPANDED)
            else:
                self._expanded += 1 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
                self._sizes[id(node)] = self._expanded - before
            if self._expanded > _MAX_EXPANDED:
                raise ValueError("aliases expand too far")
            return node

        def construct_document(self, node: Any) -> Any:
            values = super().construct_document(node)
            if isinstance(values, dict) and isinstance(values.get("title"), int | float):
                written = [value.value for key, value in node.value if key.value == "title"][-1]
                if written != str(values["title"]):  # such as 3.10 or No
                    values["title"] = written
            return values

    def date_or_text(loader: Any, node: Any) -> object:
        try:
            return loader.construct_yaml_timestamp(node)
        except ValueError:  # such as 2024-02-30, which should not cost the other keys
            return node.value

    def number_or_text(loader: Any, node: Any) -> object:
        if ":" in node.value:  # YAML 1.1 would make 750 of 12:30
            return loader.construct_scalar(node)
        is_integer = node.tag.endswith("int")
        return loader.construct_yaml_int(node) if is_integer else loader.construct_yaml_float(node)

    # Only the standard tags, whatever constructors a host has registered on SafeLoader.
    standard = "tag:yaml.org,2002:"
    safe = yaml.constructor.SafeConstructor
    names = ("null", "bool", "str", "seq", "map", "set", "omap", "pairs")
    constructors: dict[Any, Any] = {
        standard + n: getattr(safe, f"construct_yaml_{n}") for n in names
    }
    constructors[standard + "timestamp"] = date_or_text
    constructors[standard + "binary"] = constructors[standard + "value"] = safe.construct_yaml_str
    constructors[standard + "int"] = constructors[standard + "float"] = number_or_text
    constructors[None] = safe.construct_undefined
    BoundedLoader.yaml_constructors = constructors
    BoundedLoader.yaml_multi_constructors = {}
    return BoundedLoader
