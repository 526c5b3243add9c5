"""What runs in a worker, and what passes between it and its parent.

A message is a length and that many bytes. The parent sends the work, and the worker answers with
an empty message, or with why it cannot load it. Then the parent sends one batch at a time, and the
worker answers with messages of pickled events, and an empty one. Warnings, log records and an error
travel among the events, so that the parent meets them at the same place as one process would.
"""

from __future__ import annotations

import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedRandom, BytesIO
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

_LENGTH = 8  # bytes
_MESSAGE = 1 << 18  # bytes of events that are gathered, as each message wakes the parent
_LOGGER = logging.getLogger("streamchunk")


class _Warned(NamedTuple):
    warning: Warning
    file: str
    line: int
    module: str


class _Logged(NamedTuple):
    record: logging.LogRecord


class _Raised(NamedTuple):
    error: BaseException


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _exactly(pipe, int.from_bytes(_exactly(pipe, _LENGTH)))


def _exactly(pipe: IO[bytes], length: int) -> bytes:
    if len(data := pipe.read(length)) < length:
        raise EOFError
    return data


class Relay:
    """In the parent: gives a worker's events, and warns, logs and raises as the worker did."""

    def __init__(self) -> None:
        self._shown: defaultdict[str, dict[Any, Any]] = defaultdict(dict)  # warnings, by module

    def events_in(self, file: BufferedRandom) -> Iterator[Any]:
        while file.peek(1):
            match event := pickle.load(file):
                case _Warned(warning, path, line, module):
                    shown = self._shown[module]
                    warnings.warn_explicit(warning, type(warning), path, line, module, shown)
                case _Logged(record):
                    if _LOGGER.isEnabledFor(record.levelno):
                        _LOGGER.handle(record)
                case _Raised(error):
                    raise error
                case _:
                    yield event


def warning_filters() -> list[Any]:
    """The parent's, for a worker: it must raise what is to be an error, and report all else.

    Those for the classes of other packages stay behind, or each worker would import these.
    """
    return [
        ("error" if action == "error" else "always", message, category, module, line)
        for action, message, category, module, line in warnings.filters
        if category.__module__.partition(".")[0] in ("builtins", "streamchunk")
    ]


def pickled(value: object) -> bytes:
    _Pickler(file := BytesIO()).dump(value)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    """Many errors do not survive pickling: they take other arguments, or hold a connection."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, BaseException):
            return NotImplemented
        with suppress(Exception):
            if str(pickle.loads(pickle.dumps(value))) == str(value):
                return NotImplemented
        kind = next(filter(_can_be_pickled, type(value).__mro__))
        arguments = value.args if _can_be_pickled(value.args) else (str(value),)
        attributes = {name: each for name, each in vars(value).items() if _can_be_pickled(each)}
        return _rebuilt_error, (kind, arguments), attributes


def _can_be_pickled(value: object) -> bool:
    try:
        pickle.loads(pickle.dumps(value))
    except Exception:
        return False
    return True


def _rebuilt_error(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    error = kind.__new__(kind, *arguments)
    error.args = arguments
    return error


class _Outbox(logging.Handler):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe = pipe
        self._gathered = bytearray()

    def put(self, event: object) -> None:
        self._gathered += pickled(event)
        if len(self._gathered) >= _MESSAGE:
            self._send_gathered()

    def end_batch(self) -> None:
        if self._gathered:
            self._send_gathered()
        send(self._pipe, b"")

    def _send_gathered(self) -> None:
        send(self._pipe, bytes(self._gathered))
        self._gathered.clear()

    def emit(self, record: logging.LogRecord) -> None:
        record.msg, record.args = record.getMessage(), None
        self.put(_Logged(record))

    def warn(self, warning: Any, _category: object, file: str, line: int, *_: object) -> None:
        modules = list(sys.modules.items())
        names = (name for name, each in modules if _file_of(each) == file)
        self.put(_Warned(warning, file, line, next(names, file)))


def _file_of(module: object) -> object:
    return getattr(module, "__dict__", {}).get("__file__")  # a lazy module would load on `getattr`


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    requests, answers = _private_pipes()
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    try:
        work, filters = pickle.loads(messages.get())
    except Exception as error:
        send(answers, f"{type(error).__name__}: {error}".encode(errors="replace"))
        return
    send(answers, b"")

    outbox = _Outbox(answers)
    warnings.resetwarnings()
    warnings.filters = filters
    warnings.simplefilter("always", append=True)
    warnings.showwarning = outbox.warn  # type: ignore[assignment]
    _LOGGER.setLevel(logging.DEBUG)
    _LOGGER.addHandler(outbox)
    while True:
        try:
            for document in pickle.loads(messages.get()):
                for event in work(document):
                    outbox.put(event)
        except BaseException as error:
            outbox.put(_Raised(error))
        outbox.end_batch()


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Standard input and output, moved to where a callable that prints cannot garble them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return pipes


def _listen(requests: IO[bytes], messages: SimpleQueue[bytes]) -> None:
    """In a thread, so that a worker ends with its parent even in the middle of a document."""
    try:
        while True:
            messages.put(receive(requests))
    finally:
        os._exit(0)
