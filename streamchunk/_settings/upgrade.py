"""What a config of release 0.1 to 0.3 means in today's options.

Those releases left an option out of `to_config()` while it was off, so a new default would change
what was stored. They always wrote the other keys, by which their configs are told from partial,
hand-written ones, which get today's defaults.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_ALWAYS_WRITTEN = {
    "size",
    "overlap",
    "unit",
    "tokenizer",
    "keywords",
    "heading_level",
    "prefix",
    "page_marker",
}
# For each Markdown strategy: what else it always wrote. The options of the others are as they were.
_OWN_KEYS = {
    "window": {"markup"},
    "hybrid": {"min_size"},
    "hierarchical": set(),
    "sentence": set(),
    "parent_child": {"parent_size"},
    "adaptive": {"min_size"},
    "semantic": {"embed"},
}
_WHILE_OFF = {
    "markup": "keep",
    "infer_headings": None,
    "slug": "github",
    "repair": None,
    "links": False,
}
_TAKE_STABLE = ("hybrid", "parent_child")


def upgraded(config: Mapping[str, Any]) -> dict[str, Any]:
    """An old config with every option spelt out; any other as it is."""
    strategy = config.get("strategy")
    if not isinstance(strategy, str) or strategy not in _OWN_KEYS:
        return dict(config)
    added = _WHILE_OFF | ({"stable": False} if strategy in _TAKE_STABLE else {})
    is_whole = config.keys() >= _ALWAYS_WRITTEN | _OWN_KEYS[strategy]
    if not is_whole or config.keys() >= added.keys():
        return dict(config)
    config = {**config, **{name: value for name, value in added.items() if name not in config}}
    if config["repair"]:  # it did not turn these two on
        config |= {name: False for name in ("page_marker", "infer_headings") if not config[name]}
    return config
