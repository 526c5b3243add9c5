"""The errors that the library raises."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any, cast


class StreamchunkError(Exception):
    """The base of every error that streamchunk raises."""


class OptionError(StreamchunkError, ValueError):
    """An option or argument has a value that cannot be used."""


class TokenizerError(OptionError):
    """A tokenizer is unknown, cannot be loaded, or returned something other than a count."""


class DecodeError(StreamchunkError, ValueError):
    """Bytes could not be decoded.

    `offset` is the position of the first bad byte in the document. `chunks` holds the chunks that
    the failed `IncrementalChunker` call completed before that byte, and so could not return.
    """

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset
        self.chunks: list[Any] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.offset), self.__dict__


class WrongTypeError(StreamchunkError, TypeError):
    """A piece, source or sink is of a type that cannot be used."""


class UnknownOptionError(OptionError, TypeError):
    """A strategy was given an option that it does not take."""


class StateError(StreamchunkError, RuntimeError):
    """A call came after the document ended or was cut short, or while another was under way."""


class MissingExtraError(StreamchunkError, ImportError):
    """An optional package is not installed."""


def option_error(
    also: type[Exception], message: str, grouped: Sequence[Exception] = ()
) -> OptionError:
    """An `OptionError` that handlers of `also`, such as another library's error, catch too.

    `grouped` is for an exception group, which cannot be made without its members.
    """
    joined = _join(cast(type, also))
    # Without `__init__`, whose arguments differ from type to type.
    if issubclass(joined, BaseExceptionGroup):
        error: OptionError = BaseExceptionGroup.__new__(joined, message, grouped)
    else:
        error = joined.__new__(joined)
    error.args = (message,)
    return error


def attributes_of(error: BaseException) -> dict[str, Any]:
    """With those in slots, as `errno` is, but without what every exception has."""
    found = dict(vars(error))
    for name, slot in _slots(type(error)).items():
        with suppress(AttributeError):  # it was never set
            found[name] = slot.__get__(error)
    return found


def set_attributes(error: BaseException, attributes: dict[str, Any]) -> None:
    slots = _slots(type(error))
    for name, value in attributes.items():
        if name in slots:
            with suppress(AttributeError):  # it is read-only
                slots[name].__set__(error, value)
        else:
            vars(error)[name] = value


def _slots(kind: type) -> dict[str, Any]:
    return {
        name: member
        for base in reversed(kind.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType | GetSetDescriptorType)
        and name != "args"
        and not name.startswith("__")
    }


@cache
def _join(also: type) -> type[OptionError]:
    if issubclass(OptionError, also):
        return OptionError
    members = {
        "__module__": __name__,
        "__str__": BaseException.__str__,
        "__setattr__": BaseException.__setattr__,  # `also` may be frozen
        "__reduce__": _reduce,
        "__setstate__": set_attributes,
    }
    return type("OptionError", (also, OptionError), members)


def _reduce(error: OptionError) -> tuple[Any, ...]:
    """What cannot be pickled, such as a connection or a local class, is left behind."""
    also = next(filter(_pickles, type(error).__bases__[0].__mro__))
    arguments: tuple[Any, ...] = (also, str(error))
    if isinstance(error, BaseExceptionGroup):
        arguments += ([e if _pickles(e) else Exception(repr(e)) for e in error.exceptions],)
    state = {name: value for name, value in attributes_of(error).items() if _pickles(value)}
    return option_error, arguments, state


def _pickles(value: object) -> bool:
    import pickle

    try:
        pickle.loads(pickle.dumps(value))
    except Exception:
        return False
    return True


@contextmanager
def needs(extra: str, packages: str) -> Iterator[None]:
    """Around the import of an optional package."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"this needs an optional package ({error}): run `pip install {packages}`, "
            f"or `pip install '.[{extra}]'` in streamchunk's checkout"
        ) from error


def describe(value: object) -> str:
    """A value as an error message shows it: short, and with control characters escaped."""
    shown = repr(value)
    return shown if len(shown) <= 120 else shown[:117] + "..."
