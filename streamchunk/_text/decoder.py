"""Bytes to text, however the bytes are cut. Nothing is ever replaced silently."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from .._errors import DecodeError, OptionError, describe

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ALL_MARKS = (*(mark for mark, _ in _MARKS), codecs.BOM_UTF8)


def check_encoding(encoding: object) -> str | None:
    """The codec's own name for `encoding`. Raises `OptionError` unless it is a text encoding."""
    if encoding is None:
        return None
    try:
        if isinstance(encoding, str):
            "a".encode(encoding)
            name = codecs.lookup(encoding).name
            if name not in ("idna", "punycode"):  # for host names; they cannot decode in pieces
                return name
    except (LookupError, ValueError):
        pass
    raise OptionError(
        f"encoding must name a text encoding such as 'utf-8' or 'cp1252', not {describe(encoding)}"
    )


class DecoderState(NamedTuple):
    encoding: str | None  # None while a byte order mark may yet choose it
    flags: int  # the codec's own
    offset: int  # of the bytes that follow
    undecoded: bytes


class Decoder:
    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._held = b""  # held while it may still become a byte order mark
        self._codec: codecs.IncrementalDecoder | None = None
        self._offset = 0

    def decode(self, data: bytes, final: bool) -> tuple[str, DecodeError | None]:
        """The text up to the first bad byte, and the error for that byte if there is one."""
        data, self._held = self._held + data, b""
        if self._codec is None:
            if not final and any(mark.startswith(data) and mark != data for mark in _ALL_MARKS):
                self._held = data
                return "", None
            self._codec = self._choose_codec(data)
        state = self._codec.getstate()
        before = self._offset
        self._offset += len(data)
        try:
            return self._codec.decode(data, final), None
        except UnicodeDecodeError as error:
            # The error's bytes end where ours do, but may start with some that the codec held.
            offset = self._offset - len(error.object) + error.start
            self._codec.setstate(state)
            text = self._codec.decode(data[: max(0, offset - before)])
            is_truncated = error.reason.startswith(("unexpected end", "truncated", "incomplete"))
            return text, self._error(offset, is_truncated)
        except UnicodeError:
            return "", self._error(before, False)

    def state(self) -> DecoderState:
        if self._codec is None:
            return DecoderState(None, 0, 0, self._held)
        held, flags = self._codec.getstate()
        return DecoderState(self._encoding, flags, self._offset - len(held), held + self._held)

    def resume(self, state: DecoderState) -> None:
        """What was undecoded goes before the next bytes."""
        self._held = state.undecoded
        if state.encoding:
            self._encoding, self._offset = state.encoding, state.offset
            self._codec = codecs.getincrementaldecoder(state.encoding)()
            self._codec.setstate((b"", state.flags))

    def _choose_codec(self, head: bytes) -> codecs.IncrementalDecoder:
        marked = [name for mark, name in _MARKS if head.startswith(mark)]
        if self._encoding is None:
            self._encoding = marked[0] if marked else "utf-8"
        elif self._encoding in ("utf-16", "utf-32") and self._encoding not in marked:
            self._encoding += "-le"  # unlike bytes.decode, the incremental codec insists on a mark
        elif self._encoding == "utf-8-sig" and not head.startswith(codecs.BOM_UTF8):
            self._encoding = "utf-8"  # the incremental codec would swallow a truncated mark
        return codecs.getincrementaldecoder(self._encoding)()

    def _error(self, offset: int, is_truncated: bool) -> DecodeError:
        cause = "the input ends inside a character" if is_truncated else "invalid bytes"
        cure = "check that the input is complete, or pass" if is_truncated else "pass"
        return DecodeError(
            f"cannot decode as {self._encoding}: {cause} at byte offset {offset}; "
            f"{cure} the document's real encoding, such as encoding='cp1252'",
            offset,
        )
