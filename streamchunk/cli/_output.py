"""Where results go: standard output, or a file that appears only when it is complete."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO, cast

from .._files import replacing
from ._signals import orderly_exit
from ._streams import StandardOutput


@contextmanager
def open_output(path: str | None) -> Iterator[BinaryIO]:
    name = "standard output" if path in (None, "-") else path
    try:
        if path is None or path == "-":
            yield cast(BinaryIO, StandardOutput())
        else:
            # A pipe leaves nothing to remove, and closing it in good order could wait for ever.
            is_stream = os.path.exists(path) and not os.path.isfile(path)
            with nullcontext() if is_stream else orderly_exit(), replacing(path) as file:
                yield file
    except OSError as error:
        if error.errno is None or error.filename not in (None, path):
            raise
        raise OSError(error.errno, f"cannot write it ({error.strerror})", name) from None


def show(text: str) -> None:
    """Print in UTF-8, whatever the locale."""
    with open_output(None) as output:
        output.write(f"{text}\n".encode("utf-8", "backslashreplace"))
