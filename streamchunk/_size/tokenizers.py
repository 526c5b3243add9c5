"""Every accepted form of `tokenizer`, as a measure. A caller's object is never changed."""

from __future__ import annotations

import json
import operator
import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from .._errors import TokenizerError, describe, needs
from .._text.words import without_surrogates
from . import Measure
from .offsets import ADDITIVE_ENCODINGS, AdditiveTokens
from .tokens import Count, Memo, Tokens

LOAD_TIMEOUT = 20.0  # seconds; tiktoken's own download would wait for ever

_BERT = {"model": "WordPiece", "normalizer": "BertNormalizer", "pre_tokenizer": "BertPreTokenizer"}
# Where a model says how many tokens it reads. sentence-transformers may read fewer than it could.
_LIMITS = (
    ("sentence_bert_config.json", "max_seq_length"),
    ("tokenizer_config.json", "model_max_length"),
)
_FORMS = (
    "a tiktoken encoding or model name such as 'cl100k_base' or 'gpt-4o', 'hf:ORG/MODEL', the path "
    "of a tokenizer.json, a tiktoken, tokenizers or transformers object, or a callable str -> int"
)


def load_tokens(tokenizer: Any) -> Measure:
    """Raises `TokenizerError`, or `MissingExtraError` if the tokenizer needs another package."""
    if isinstance(tokenizer, str):
        return _load_named(tokenizer)
    packages = {kind.__module__.partition(".")[0] for kind in type(tokenizer).__mro__}
    if "tiktoken" in packages:
        return _from_tiktoken(tokenizer)
    if "transformers" in packages and hasattr(tokenizer, "encode"):
        return _from_transformers(tokenizer)
    if "tokenizers" in packages and (hasattr(tokenizer, "encode") or hasattr(tokenizer, "compile")):
        return _from_tokenizers(tokenizer)
    if callable(tokenizer):
        return Tokens(_checked(tokenizer))
    raise TokenizerError(f"tokenizer must be {_FORMS}; not {describe(tokenizer)}")


def _load_named(name: str) -> Measure:
    if name.startswith("hf:"):
        return _from_tokenizers(_read_tokenizer_file(_download(name[3:])), private=True)
    if name.lower().endswith(".json") or (os.path.isfile(name) and os.sep in name):
        return _from_tokenizers(_read_tokenizer_file(name), private=True)

    import tiktoken

    if name not in tiktoken.list_encoding_names():
        try:
            name = tiktoken.encoding_name_for_model(name)
        except KeyError:
            raise TokenizerError(f"unknown tokenizer {describe(name)}; give {_FORMS}") from None
    cure = (
        "To work offline, load it once on a connected machine with TIKTOKEN_CACHE_DIR set to a "
        "folder, copy that folder here, and set TIKTOKEN_CACHE_DIR to it"
    )
    return _from_tiktoken(_promptly(lambda: tiktoken.get_encoding(name), name, cure))


def model_limit(tokenizer: Any) -> int | None:
    """tiktoken's models all read more than any default size."""
    if not isinstance(tokenizer, str):
        limit = getattr(tokenizer, "model_max_length", None)
        return limit if isinstance(limit, int) else None
    for name, key in _LIMITS:
        with (
            suppress(OSError, ValueError, LookupError),
            open(_beside(tokenizer, name), "rb") as file,
        ):
            if isinstance(limit := json.load(file)[key], int):
                return limit
    return None


def _beside(tokenizer: str, name: str) -> str:
    """Another file of the tokenizer's model. Raises `OSError` if there is none."""
    if tokenizer.startswith("hf:"):
        hub = _import_hugging_face("huggingface_hub")
        is_local = tokenizer[3:] in _only_cached
        return str(hub.hf_hub_download(tokenizer[3:], name, local_files_only=is_local))
    if not os.path.isfile(tokenizer):
        raise FileNotFoundError(tokenizer)
    return os.path.join(os.path.dirname(tokenizer), name)


def _import_hugging_face(package: str) -> Any:
    with needs("hf", "tokenizers huggingface_hub"):
        return __import__(package)


_downloaded: dict[str, str] = {}
_only_cached: set[str] = set()


def use_cached(model: str) -> None:
    """From now on, `hf:MODEL` is the copy in the local cache. Raises if there is none."""
    hub = _import_hugging_face("huggingface_hub")
    _downloaded[model] = hub.hf_hub_download(model, "tokenizer.json", local_files_only=True)
    _only_cached.add(model)


def _download(model: str) -> str:
    if model in _downloaded:
        return _downloaded[model]
    _import_hugging_face("tokenizers")
    hub = _import_hugging_face("huggingface_hub")
    cure = (
        "Check the model's name. To work offline, pass the path of its tokenizer.json, or set "
        "HF_HUB_OFFLINE=1 if it is already in the Hugging Face cache"
    )
    path = _promptly(lambda: hub.hf_hub_download(model, "tokenizer.json"), f"hf:{model}", cure)
    return _downloaded.setdefault(model, str(path))


def _read_tokenizer_file(path: str) -> Any:
    if not os.path.isfile(path):
        raise TokenizerError(f"tokenizer {describe(path)} is not a file; give {_FORMS}")
    tokenizers = _import_hugging_face("tokenizers")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return tokenizers.Tokenizer.from_str(file.read())
    except Exception as error:  # tokenizers raises plain Exception
        raise TokenizerError(f"cannot read the tokenizer {describe(path)}: {error}") from error


def _promptly(load: Callable[[], Any], name: str, cure: str) -> Any:
    """Run a loader that may download, and give up on it after `LOAD_TIMEOUT`."""
    outcome: list[Any] = []

    def run() -> None:
        try:
            outcome.append(load())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(LOAD_TIMEOUT)
    result = outcome[0] if outcome else TimeoutError(f"no answer in {LOAD_TIMEOUT:g} seconds")
    if isinstance(result, Exception):
        cause = f"{type(result).__name__}: {str(result).partition(chr(10))[0][:160]}"
        raise TokenizerError(f"cannot load the tokenizer {name!r} ({cause}). {cure}.") from result
    return result


def _from_tiktoken(encoding: Any) -> Measure:
    from tiktoken.registry import ENCODINGS

    # To `encode_ordinary`, "<|endoftext|>" is text like any other.
    if encoding.name in ADDITIVE_ENCODINGS and ENCODINGS.get(encoding.name) is encoding:
        return AdditiveTokens(encoding)
    return Tokens(lambda text: len(encoding.encode_ordinary(text)))


def _from_transformers(tokenizer: Any) -> Measure:
    if hasattr(tokenizer, "backend_tokenizer"):
        return _from_tokenizers(tokenizer.backend_tokenizer)
    return Tokens(_counter(partial(tokenizer.encode, truncation=False, verbose=False)))


def _from_tokenizers(tokenizer: Any, private: bool = False) -> Measure:
    if not hasattr(tokenizer, "no_truncation") or hasattr(tokenizer, "compile"):  # version 1
        compiled = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        return Tokens(_counter(partial(compiled.encode, truncation=None, padding=None)))
    if not private:
        import tokenizers

        original, tokenizer = tokenizer, tokenizers.Tokenizer.from_str(tokenizer.to_str())
        tokenizer.encode_special_tokens = getattr(original, "encode_special_tokens", False)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    count = _counter(tokenizer.encode)
    return Tokens(_by_words(count) if _is_bert(tokenizer) else count)


def _is_bert(tokenizer: Any) -> bool:
    """Whether no token, and no step before them, reaches across a blank."""
    steps = [type(getattr(tokenizer, name, None)).__name__ for name in _BERT]
    if steps != list(_BERT.values()):
        return False
    added = re.findall(r'"content": ?("(?:[^"\\]|\\.)*")', tokenizer.to_str())
    return all(re.fullmatch(r"[!-\[\]-~]+", token) for token in added)


def _by_words(count: Count) -> Count:
    """Before version 1, encoding is ten times as slow as looking each word up."""
    special = count("")
    words = Memo(lambda word: count(word) - special, most=65_536, longest=64).__getitem__
    return lambda text: special + sum(map(words, text.replace("\n", " ").split(" ")))


def _counter(encode: Callable[[str], Any]) -> Count:
    return lambda text: len(encode(without_surrogates(text)))


def _checked(tokenizer: Callable[[str], Any]) -> Count:
    def count(text: str) -> int:
        result = tokenizer(text)
        if not hasattr(result, "__index__") or isinstance(result, bool) or result < 0:
            raise TokenizerError(
                f"tokenizer must return a count, but returned {describe(result)}; "
                "if it returns tokens, wrap it as `lambda text: len(encode(text))`"
            )
        return operator.index(result)

    return count
