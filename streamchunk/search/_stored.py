"""A chunker and a model's name as an index holds them. An index may have come with a clone."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from .._errors import OptionError, needs
from .._models.service import PREFIX, sealed, unsealed

_NAMING = ("pattern", "__qualname__", "name", "name_or_path")  # the last two are tokenizers'


def storable(options: dict[str, Any]) -> dict[str, Any]:
    """What JSON cannot hold is named, so that its absence can be told."""

    def named(value: Any) -> dict[str, str]:
        names = [getattr(value, each, None) for each in _NAMING]
        return {"object": next((n for n in names if isinstance(n, str)), type(value).__qualname__)}

    config: dict[str, Any] = json.loads(json.dumps(options, default=named))
    if isinstance(path := config.get("tokenizer"), str) and os.path.isfile(path):
        config["tokenizer"] = os.path.realpath(path)
    if str(config.get("embed")).startswith(PREFIX):
        config["embed"] = sealed(config["embed"])
    return config


def check_whole(config: dict[str, Any]) -> None:
    if lost := [name for name, value in config.items() if isinstance(value, dict)]:
        raise OptionError(
            f"the index cannot hold the callable or object that was its chunker's {lost[0]}, "
            "so give the chunker again, or replace it whole with --config"
        )


def local_config(config: dict[str, Any], folder: str | None) -> dict[str, Any]:
    """The keywords for `create_chunker`, with which it asks Hugging Face for nothing."""
    check_whole(config)
    if (name := str(config.get("tokenizer"))).startswith("hf:"):
        from .._size.tokenizers import use_cached

        try:
            use_cached(name[3:])
        except (OSError, ValueError):
            raise _not_cached("tokenizer", name) from None
    if "embed" in config:
        return config | {"embed": usable_model(config["embed"], folder)}
    return config


def storable_model(name: str) -> str:
    if name.startswith(PREFIX):
        return sealed(name)
    return f"hf:{os.path.realpath(name[3:])}" if os.path.isdir(name[3:]) else name


def usable_model(name: str, folder: str | None) -> str:
    """A stored name as `embed` takes it. Raises rather than download, or trust a stranger."""
    return unsealed(name) if name.startswith(PREFIX) else f"hf:{_local_model(name, folder)}"


def _local_model(name: str, folder: str | None) -> str:
    """The folder of a stored `hf:` name. One among the documents could be anyone's code."""
    model = name[3:]
    if os.path.isdir(model) and model == os.path.realpath(model):
        if not (folder and Path(model).is_relative_to(os.path.realpath(folder))):
            return model
    with needs("dense", "sentence-transformers"):
        from huggingface_hub import try_to_load_from_cache
    model = model if "/" in model else f"sentence-transformers/{model}"
    try:
        files = [try_to_load_from_cache(model, f) for f in ("modules.json", "config.json")]
        return next(os.path.dirname(file) for file in files if isinstance(file, str))
    except (OSError, ValueError, StopIteration):
        raise _not_cached("embed", name) from None


def _not_cached(option: str, name: str) -> OptionError:
    return OptionError(
        f"the index names {name!r}, which is not in the local cache; "
        f"if you trust it, give {option}={name!r} to load it"
    )
