"""Many documents in one stream, split above the engine so that each is chunked as if alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._chunk import Chunk
from .._rewrite.front_matter import read_front_matter
from .._settings.titles import TitleFrom, title_of
from .._stream.chunker import Chunker, Metadata
from .._stream.incremental import IncrementalChunker
from .._text.decoder import Decoder
from .failures import SETUP_ERRORS, Failure
from .folders import InputFile, is_taken

# A start is held until it is known, so a longer one is text.
_MAX_LINE = 2048  # characters in a line that starts a document
_MAX_START = 16384  # characters in all its lines
_LINE = re.compile(rf"([^\r\n]{{0,{_MAX_LINE}}}+)(\r\n|\n|\r(?!\Z))?")
_ADDRESS = re.compile(
    r"(?:Source|URL): +(\[[^\]]*\]\()?<?"  # then a URL, a path or a file's name, but not `n/a`
    r"((?=[a-z]+://|\.*/|[a-z\d_-]{2,}/\S|\S+\.[a-z]{2})[^\s<>]+?)>?(?(1)\))"
)
_FILE = re.compile(r"(?:FILE|File): +(.+)|SYMLINK: .+")
_BAR = re.compile(r"={3,}")
_ENTRY = re.compile(r"[\w\"'-]+[^:]*:(?: |\Z)|[ \t#]|- |\Z")


class Start(NamedTuple):
    name: str  # empty for a running number, or a file that has no content
    end: int
    kept: str  # of its lines, for the document


class _Undecided(Exception):
    pass


class _Lines:
    """From a position on, without their trailing blanks."""

    def __init__(self, text: str, start: int, final: bool) -> None:
        self.text, self.start, self.end, self._final = text, start, start, final

    def read(self) -> str | None:
        """None at the text's end, or if the line is too long to matter."""
        found = _LINE.match(self.text, self.end)
        assert found
        is_last = self.text[found.end() : found.end() + 2] in ("", "\r")
        if not found[2] and is_last and not self._final:
            raise _Undecided
        end = found.end() if found[2] or not is_last else len(self.text)
        if not (found[2] or is_last) or end == self.end or end - self.start > _MAX_START:
            return None
        self.end = end
        return found[1].rstrip()


def _titled(lines: _Lines) -> Start | None:
    if lines.read() is None:
        return None
    for _ in range(2):
        before, line = lines.end, lines.read()
        if line and (found := _ADDRESS.fullmatch(line)):
            return Start(found[2], lines.end, lines.text[lines.start : before])
        if line and line.startswith("# "):  # an address below it is its own
            break
    return None


def _file(lines: _Lines) -> Start | None:
    if _BAR.fullmatch(lines.read() or "") and (found := _FILE.fullmatch(lines.read() or "")):
        if _BAR.fullmatch(lines.read() or ""):
            return Start(found[1] or "", lines.end, "")
    return None


def _front_matter(lines: _Lines) -> Start | None:
    start = lines.start
    if lines.read() != "---":
        return None
    line = lines.read()
    if line == "":  # the VitePress plugin puts a rule and a blank line between its pages
        start = lines.end
        line = lines.read() if lines.read() == "---" else None
    while line is not None and line != "---" and _ENTRY.match(line):
        line = lines.read()
    if line != "---" or "url" not in (kept := lines.text[start : lines.end]):
        return None
    found = read_front_matter(re.sub(r"\r\n?", "\n", kept), True)
    url = found[0].get("url") if found else None
    return Start(url.strip(), lines.end, kept) if isinstance(url, str) and url.strip() else None


_KINDS = {"#": _titled, "=": _file, "-": _front_matter}
_MAY_START = re.compile(r"[\r\n](?=# |===|---|(?:#|==?|--?)?\Z)")
_ANY_LINE = re.compile(r"\n|\r(?!\n)")


class Splitter:
    """Text in; out come the starts, and the text between them."""

    def __init__(self, separator: re.Pattern[str] | None) -> None:
        self.kind = ""  # the first character of the first start
        self._separator = separator
        self._text = "\n"  # begins with the character before what is held
        self._is_first = True

    def feed(self, text: str, final: bool) -> Iterator[str | Start]:
        if self._is_first and text:
            self._is_first = False
            if text[0] == "\ufeff":
                yield text[0]
                text = text[1:]
        text, passed = self._text + text, 1
        index, held = 0, len(text)
        while found := (_ANY_LINE if self._separator else _MAY_START).search(text, index):
            index = found.end()
            try:
                start = self._read(_Lines(text, index, final))
            except _Undecided:
                held = index
                break
            if start:
                yield text[passed:index]
                yield start
                passed, index = start.end, start.end - 1
        yield text[passed:held]
        self._text = text[held - 1 :]

    def _read(self, lines: _Lines) -> Start | None:
        first = lines.text[lines.start : lines.start + 1]
        if self._separator:
            if first == "\n" and lines.text[lines.start - 1] == "\r":
                return None
            line = lines.read()
            found = line and (
                self._separator.fullmatch(line) or self._separator.fullmatch(line.strip())
            )
            return (
                Start((found.groupdict().get("id") or "").strip(), lines.end, "") if found else None
            )
        if not first:
            lines.read()  # undecided, unless the text has ended
        if not first or (self.kind and first != self.kind):
            return None
        if start := _KINDS[first](lines):
            self.kind = first
        return start


class Bundle:
    """As an `IncrementalChunker`, but its methods give iterators, which must be read to the end.

    A document that fails is noted in `failures`, and the next one goes on.
    """

    def __init__(
        self,
        chunker: Chunker,
        separator: re.Pattern[str] | None,
        metadata: Metadata,
        encoding: str | None,
        first: InputFile | None = None,
        title_from: TitleFrom = None,
        ids: dict[str, int] | None = None,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
    ) -> None:
        self.starts = self.skipped = 0
        self.failures: list[Failure] = []
        self._chunker, self._metadata, self._title_from = chunker, metadata or {}, title_from
        self._splitter, self._decoder = Splitter(separator), Decoder(encoding)
        self._include, self._exclude = include, exclude
        self._ids = {} if ids is None else ids  # how often each was used
        self._stream: IncrementalChunker | None = None
        if first:
            self._open(first.doc_id, first.source, first.title(title_from))
        else:
            self._open("doc", None, None)

    def push(self, piece: str | bytes) -> Iterator[Chunk]:
        return self._feed(piece, False)

    def finish(self) -> Iterator[Chunk]:
        return self._feed(b"", True)

    def _feed(self, piece: str | bytes, final: bool) -> Iterator[Chunk]:
        text, error = (
            (piece, None) if isinstance(piece, str) else self._decoder.decode(piece, final)
        )
        for part in self._splitter.feed(text, final and not error):
            if isinstance(part, Start):
                yield from self._pass_on(None)
                self._begin(part)
            yield from self._pass_on(part.kept if isinstance(part, Start) else part)
        if error:
            raise error
        if final:
            yield from self._pass_on(None)

    def _pass_on(self, text: str | None) -> list[Chunk]:
        """To the current document, unless it is skipped or has failed. None ends it."""
        if not self._stream:
            return []
        try:
            return self._stream.finish() if text is None else self._stream.push(text)
        except SETUP_ERRORS:
            raise
        except Exception as error:
            self.failures.append(Failure(self._doc_id, error))
            self._stream = None
            return []

    def _begin(self, start: Start) -> None:
        self.starts += 1
        if self._splitter.kind == "=" and not is_taken(start.name, self._include, self._exclude):
            self.skipped, self._stream = self.skipped + 1, None
            return
        name = start.name or str(self.starts)
        # An address or a number names no document, so only a file has a title by default.
        has_title = self._splitter.kind == "=" or self._title_from
        self._open(name, name, title_of(name, self._title_from) if has_title else None)

    def _open(self, name: str, source: str | None, title: str | None) -> None:
        doc_id, ids = name, self._ids
        while doc_id in ids:
            ids[name] += 1
            doc_id = f"{name}-{ids[name]}"
        ids[doc_id] = 1
        self._doc_id = doc_id
        metadata = {"source": source, **self._metadata} if source else self._metadata
        self._stream = self._chunker.incremental(doc_id=doc_id, metadata=metadata, title=title)
