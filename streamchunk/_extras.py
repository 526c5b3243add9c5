"""A clear error for an optional package that is not installed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import MissingExtraError


@contextmanager
def needs(extra: str, packages: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"this needs an optional package ({error}): run `pip install {packages}`, "
            f"or `pip install '.[{extra}]'` in streamchunk's checkout"
        ) from error
