"""Chunkers from `--config` files and flags."""

from __future__ import annotations

import argparse
import json
import tomllib
import warnings
from pathlib import Path
from typing import Any

from .. import Chunker, OptionError, create_chunker
from .._settings.adaptive import base_plan
from .._settings.plan import Plan
from .._settings.titles import title_of
from .._settings.upgrade import upgraded
from .._size.units import DEFAULT_TOKENIZER
from ._arguments import chunker_flags
from ._terminal import ConfigError, reporting_warnings


def chunkers(arguments: argparse.Namespace, most: int) -> list[Chunker]:
    """One for each `--config`, or one from the flags alone."""
    if len(arguments.config) > most:
        raise OptionError(
            f"{arguments.command} takes --config at most {('once', 'twice')[most - 1]}"
        )
    flags = chunker_flags(arguments)
    built = [
        build(read_config(path) if path else {}, flags, path) for path in arguments.config or [""]
    ]
    for chunker in built:  # a wrong value is wrong usage, not a bad file
        chunker.incremental(encoding=arguments.encoding, title=title_of("", arguments.title_from))
    return built


def defaults_of(strategy: str) -> dict[str, Any]:
    required = {"embed": list} if str(strategy).lower() == "semantic" else {}  # never called
    return create_chunker(strategy, **required).to_config()


def overridden(config: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """A saved config spells out every option. Those that it never chose must not block a flag."""
    if config and "strategy" in flags:
        defaults = defaults_of(config.get("strategy", "hybrid"))
        taken = defaults_of(flags["strategy"])
        if "markup" not in taken and config.get("markup") == "keep":
            defaults["markup"] = "keep"  # as plain text is read
        given = [(k, v) for k, v in config.items() if v is not None]  # not all take None
        config = {k: v for k, v in given if k in taken or v != defaults.get(k)}
    replaced = {"tokenizer": "unit"} | (
        {} if flags.get("unit") == "tokens" else {"unit": "tokenizer"}
    )
    dropped = {replaced[flag] for flag in flags if flag in replaced}
    return {name: value for name, value in config.items() if name not in dropped} | flags


def build(config: dict[str, Any], flags: dict[str, Any], path: str) -> Chunker:
    """An error names the config at `path`, unless the flags alone have it too."""
    try:
        with reporting_warnings():
            return create_chunker(**overridden(config, flags))
    except OptionError as error:
        if not config or str(error) == _refusal(flags):
            raise
        raise ConfigError(f"in the config {path}: {error}") from None


def _refusal(options: dict[str, Any]) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            create_chunker(**options)
    except OptionError as error:
        return str(error)
    return ""


def read_config(path: str) -> dict[str, Any]:
    try:
        data = Path(path).read_bytes()
        text = data.decode(json.detect_encoding(data))
        is_json = path.lower().endswith(".json") or text.lstrip().startswith("{")
        config = json.loads(text) if is_json else tomllib.loads(text)
        repr(config)  # hexadecimal and dotted keys pass the parser's limits, but not a message's
    except OSError as error:
        raise OptionError(f"cannot read the config {path}: {error.strerror}") from None
    except (json.JSONDecodeError, tomllib.TOMLDecodeError, UnicodeError) as error:
        raise OptionError(
            f"the config {path} is not valid JSON or TOML in UTF-8: {error}"
        ) from None
    except ValueError:
        raise OptionError(f"the config {path} holds a number with too many digits") from None
    except RecursionError:
        raise OptionError(f"the config {path} is nested too deeply") from None
    if not isinstance(config, dict):
        raise OptionError(f'the config {path} must hold options, such as {{"size": 200}}')
    return upgraded({name.replace("-", "_"): value for name, value in config.items()})


def plan_of(chunker: Chunker) -> Plan:
    return base_plan(chunker._plan)


def describe(chunker: Chunker) -> str:
    """The strategy and sizes, and whichever other options are not at their defaults."""
    config, defaults = chunker.to_config(), defaults_of(chunker.strategy)
    parts = [chunker.strategy]
    if chunker.size:
        parts.append(f"{chunker.size} {chunker.unit}")
    if chunker.overlap:
        parts.append(f"overlap {chunker.overlap}")
    usual = {"strategy", "size", "unit", "overlap"}
    defaults["tokenizer"] = DEFAULT_TOKENIZER if chunker.tokenizer else None
    parts += [f"{k}={v!r}" for k, v in config.items() if k not in usual and v != defaults.get(k)]
    return ", ".join(parts)
