"""YAML as people type it, within bounds. The only module that imports PyYAML."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

from .._metadata import MAX_DEPTH

_MAX_EXPANDED = 262_144  # characters that aliases may expand a document to
_MAX_MENDED = 4096  # characters in one entry
_TAG = "tag:yaml.org,2002:"
_ENTRY_START = re.compile(r"\n(?=[^\s#-]|-\S)")
_KEY = r"""[\w$][\w.-]*(?: [\w.-]+){0,2}|"[^"\n]*"|'[^'\n]*'"""
_ENTRY = re.compile(rf"({_KEY}) *:(?!//|\d)(.*)", re.S)
_TEMPLATE = re.compile(r"\{\{|\{%|<%")
_TABS = re.compile(r"^[ \t]+(?:-\t+)?|(?<=:)\t+|\t+$", re.M)
_NOT_A_NUMBER = re.compile(r"[-+]?0[0-9]|.*:")  # YAML 1.1 would make 668 of 01234, and 750 of 12:30


def load(source: str) -> object:
    """Raises `ValueError` for what is no YAML, even with its odd values taken as text."""
    try:
        try:
            return yaml.load(source, _BoundedLoader)
        except yaml.MarkedYAMLError:
            source = _TABS.sub(lambda tabs: tabs[0].expandtabs(2), source)
            return yaml.load("\n".join(map(_mend, _ENTRY_START.split(source))), _BoundedLoader)
    except (yaml.YAMLError, LookupError, AttributeError, TypeError, ArithmeticError) as error:
        raise ValueError from error  # PyYAML lets these through for values such as `!!bool x`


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
            events = list(yaml.parse(entry, yaml.SafeLoader))
            if isinstance(events[2], yaml.MappingStartEvent) and not value.startswith("*"):
                return entry
        except yaml.MarkedYAMLError:
            pass
    return f"{found[1]}: {json.dumps(value, ensure_ascii=False)}"


class _BoundedLoader(yaml.SafeLoader):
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
        is_key = isinstance(parent, yaml.MappingNode) and index is None
        if is_key and isinstance(node, yaml.ScalarNode) and node.tag != _TAG + "merge":
            return yaml.ScalarNode(_TAG + "str", node.value)  # so that `on` is not `True`
        return node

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
        _TAG + name: getattr(_BoundedLoader, f"construct_yaml_{name}")
        for name in ("null", "bool", "str", "seq", "map", "set", "omap", "pairs")
    },
    _TAG + "timestamp": _BoundedLoader.date_or_text,
    _TAG + "binary": _BoundedLoader.construct_yaml_str,
    _TAG + "value": _BoundedLoader.construct_yaml_str,
    _TAG + "int": _BoundedLoader.number_or_text,
    _TAG + "float": _BoundedLoader.number_or_text,
    None: _BoundedLoader.construct_undefined,
}
_BoundedLoader.yaml_constructors = _CONSTRUCTORS
_BoundedLoader.yaml_multi_constructors = {}
