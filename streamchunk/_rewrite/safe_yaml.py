"""YAML as people type it, within bounds. The only module that imports PyYAML."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

from .._metadata import MAX_DEPTH

_MAX_EXPANDED = 262_144  # characters that aliases may expand a document to
_HARMLESS = 1024  # characters, which without an alias cannot overflow the C parser's stack
# A longer entry that YAML refuses is not kept as typed, so the front matter is Markdown.
_MAX_MENDED = 4096  # characters in one entry
_TAG = "tag:yaml.org,2002:"
_ENTRY_START = re.compile(r"\n(?=[^\s#-]|-\S)")
_KEY = r"""[\w$][\w.-]*(?: [\w.-]+){0,2}|"[^"\n]*"|'[^'\n]*'"""
_ENTRY = re.compile(rf"({_KEY}) *:(?!//|\d)(.*)", re.S)
_TEMPLATE = re.compile(r"\{\{|\{%|<%")
_TABS = re.compile(r"^[ \t]+(?:-\t+)?|(?<=:)\t+|\t+$", re.M)
_ESCAPED_PAIR = re.compile(r"(?i)\\ud[89ab]\w\w\\ud[c-f]\w\w")  # JSON's way to write an emoji
_NOT_A_NUMBER = re.compile(r"[-+]?0[0-9]|.*:")  # YAML 1.1 would make 668 of 01234, and 750 of 12:30


def load(source: str) -> object:
    """Raises `ValueError` for what is no YAML, even with its odd values taken as text."""
    try:
        try:
            return _load(source)
        except yaml.MarkedYAMLError:
            source = _TABS.sub(lambda tabs: tabs[0].expandtabs(2), source)
            source = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), source)
            return _load("\n".join(map(_mend, _ENTRY_START.split(source))))
    except (yaml.YAMLError, LookupError, AttributeError, TypeError, ArithmeticError) as error:
        raise ValueError from error  # PyYAML lets these through for values such as `!!bool x`


def _load(source: str) -> object:
    if "*" in source or len(source) > _HARMLESS:
        _check_bounds(source)
    return yaml.load(source, _Loader)


def _check_bounds(source: str) -> None:
    """Refuses deep nesting and alias bombs from the parser's events, before anything is built."""
    expanded = 0
    sizes: dict[str | None, int] = {}  # by anchor
    opened: list[tuple[str | None, int]] = []  # each collection's anchor, and the size before it
    for event in yaml.parse(source, _Loader):
        if isinstance(event, yaml.AliasEvent):  # one to an unfinished node is a cycle
            expanded += sizes.get(event.anchor, _MAX_EXPANDED)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value)
            expanded += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, expanded))
            expanded += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = expanded - before
        if len(opened) >= MAX_DEPTH or expanded > _MAX_EXPANDED:
            raise ValueError("it is nested too deeply, or its aliases expand too far")


def _mend(entry: str) -> str:
    """An entry whose value is a template or no YAML, with that value in quotes."""
    if _TEMPLATE.match(entry):
        return ""
    found = _ENTRY.fullmatch(entry)
    if not found or len(entry) > _MAX_MENDED:
        return entry
    value = " ".join(line.strip() for line in found[2].strip().split("\n") if line[:1] != "#")
    if not _TEMPLATE.search(value):
        if value.startswith("[") and "]" not in value:
            return entry
        try:
            events = list(yaml.parse(entry, _Loader))
            if isinstance(events[2], yaml.MappingStartEvent) and not value.startswith("*"):
                return entry
        except yaml.MarkedYAMLError:
            pass
    return f"{found[1]}: {json.dumps(value, ensure_ascii=False)}"


class _Loader(yaml.CSafeLoader):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if node.tag == _TAG + "str" and isinstance(node, yaml.ScalarNode):
            return node.value  # as most are; PyYAML takes four calls to get there
        return super().construct_object(node, deep)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Keys stay as typed, so that `on` is not `True`."""
        self.flatten_mapping(node)
        for number, (key, value) in enumerate(node.value):
            if isinstance(key, yaml.ScalarNode) and key.tag != _TAG + "str":
                node.value[number] = yaml.ScalarNode(_TAG + "str", key.value), value
        return yaml.constructor.BaseConstructor.construct_mapping(self, node, deep)

    def construct_document(self, node: Any) -> Any:
        values = super().construct_document(node)
        if isinstance(values, dict) and isinstance(values.get("title"), int | float):
            written = [value.value for key, value in node.value if key.value == "title"][-1]
            if written != str(values["title"]):  # such as 3.10 or No
                values["title"] = written
        return values

    def date_or_text(self, node: Any) -> object:
        try:
            return self.construct_yaml_timestamp(node)
        except ValueError:  # such as 2024-02-30, which should not cost the other keys
            return node.value

    def number_or_text(self, node: Any) -> object:
        if _NOT_A_NUMBER.match(node.value):
            return self.construct_scalar(node)
        is_integer = node.tag.endswith("int")
        return self.construct_yaml_int(node) if is_integer else self.construct_yaml_float(node)


# Only the standard tags, whatever constructors a host has registered on SafeLoader.
_CONSTRUCTORS: dict[Any, Any] = {
    **{
        _TAG + name: getattr(_Loader, f"construct_yaml_{name}")
        for name in ("null", "bool", "str", "seq", "map", "set", "omap", "pairs")
    },
    _TAG + "timestamp": _Loader.date_or_text,
    _TAG + "binary": _Loader.construct_yaml_str,
    _TAG + "value": _Loader.construct_yaml_str,
    _TAG + "int": _Loader.number_or_text,
    _TAG + "float": _Loader.number_or_text,
    None: _Loader.construct_undefined,
}
_Loader.yaml_constructors = _CONSTRUCTORS
_Loader.yaml_multi_constructors = {}
