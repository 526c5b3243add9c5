"""The base of every strategy: the common options, and the entry points."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar

from ._chunk import Chunk, Origin
from ._delivery import checkpoints
from ._delivery.asynchronous import stream_chunks
from ._delivery.engine import Engine
from ._delivery.incremental import IncrementalChunker, ResumableChunker
from ._delivery.resumable import Resumable
from ._delivery.sinks import check_answer, check_sink
from ._delivery.sources import Piece, read_pieces, slices
from ._errors import OptionError, WrongTypeError
from ._metadata import freeze
from ._settings import checks
from ._settings.adaptive import Adaptive
from ._settings.plan import Cutting, Plan
from ._size.units import make_measure, spelt_out
from ._text.decoder import check_encoding

Metadata = Mapping[str, Any] | None


class _NotGiven(str):
    """A default that can be told from the same text, given."""


DEFAULT_ID: str = _NotGiven("doc")


@dataclass(frozen=True, kw_only=True)
class Chunker:
    """A way to cut documents: immutable, reusable, thread-safe and picklable.

    Use a subclass, or `create_chunker`. A wrong option raises `OptionError` at construction.
    """

    size: int | None = None
    overlap: int | float | None = None
    unit: str | None = None
    tokenizer: Any = None
    keywords: int = 0

    strategy: ClassVar[str]
    _defaults: ClassVar[tuple[int | None, str, int | float | None]]  # size, unit, overlap
    _added: ClassVar[tuple[str, ...]] = ()  # options since 0.1, left out of a config while off
    _plan: ClassVar[Plan | Adaptive]  # per instance; declared so that it is not an option

    def __post_init__(self) -> None:
        if not hasattr(self, "strategy"):
            raise WrongTypeError("Chunker is a base type: use WindowChunker() or create_chunker()")
        size, default_unit, overlap = self._defaults
        unit = checks.unit(self.unit, self.tokenizer, default_unit)
        if self.size is not None:
            size = checks.integer("size", self.size, 1)
        elif unit != default_unit:
            raise OptionError(
                f"size is required to count in {unit!r}: the default size is in {default_unit}"
            )
        overlap = overlap if self.overlap is None else self.overlap
        if overlap is not None:
            overlap = checks.overlap(overlap, size)
        keywords = checks.integer("keywords", self.keywords, 0)
        self._set(size=size, unit=unit, overlap=overlap, keywords=keywords)

        if unit == "tokens":
            self._set(tokenizer=spelt_out(self.tokenizer))
        measure = make_measure(unit, self.tokenizer)
        units = checks.overlap_units(overlap or 0, size or 0)
        plan = self._make_plan(Plan(Cutting.WORDS, measure, size or 0, units, keywords))
        self._set(_plan=plan)

    def _set(self, **values: object) -> None:
        self.__dict__.update(values)

    def _make_plan(self, plan: Plan) -> Plan | Adaptive:
        """Check the strategy's own options, and add them to the common ones."""
        raise NotImplementedError

    def to_config(self) -> dict[str, Any]:
        """The keywords with which `create_chunker` rebuilds this chunker."""
        options = self._options().items()
        lists = {name: list(value) if type(value) is tuple else value for name, value in options}
        return {"strategy": self.strategy, **lists}

    def _options(self) -> dict[str, Any]:
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name not in self._added or getattr(self, field.name) != field.default
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options()), ()

    def incremental(
        self,
        *,
        doc_id: str = DEFAULT_ID,
        metadata: Metadata = None,
        encoding: str | None = None,
        title: str | None = None,
        resumable: bool = False,
        resume: Mapping[str, Any] | None = None,
    ) -> IncrementalChunker:
        """An object with `push` and `finish`, for one document.

        A `resumable` one also has `peek` and `checkpoint`, and `resume` goes on from a checkpoint.
        """
        checks.flag("resumable", resumable)
        if resume is not None:
            given = {"doc_id": None if doc_id is DEFAULT_ID else doc_id, "metadata": metadata}
            for name, value in (given | {"encoding": encoding, "title": title}).items():
                if value is not None:
                    raise OptionError(f"{name} cannot be given beside resume, which carries it")
            return self._resumable(checkpoints.read(resume, self.to_config()))
        doc_id = "doc" if doc_id is DEFAULT_ID else doc_id
        if not isinstance(doc_id, str):
            checks.refuse("doc_id", "a string", doc_id)
        if title is not None and not hasattr(self, "heading_level"):
            raise OptionError(f"the strategy {self.strategy!r} has no headings, so takes no title")
        frozen = freeze(metadata)
        encoding, title = check_encoding(encoding), checks.title(title)
        if resumable:
            return self._resumable(checkpoints.Saved(doc_id, frozen, title, encoding))
        origin = Origin(doc_id, self.strategy, frozen)
        return IncrementalChunker(Engine(self._plan, origin, encoding, title))

    def _resumable(self, saved: checkpoints.Saved) -> IncrementalChunker:
        resumable = Resumable(self._plan, self.to_config(), saved)
        return ResumableChunker(resumable, saved.pieces_taken, self.incremental)

    def chunk(
        self,
        document: Piece,
        *,
        doc_id: str = "doc",
        metadata: Metadata = None,
        encoding: str | None = None,
        title: str | None = None,
        sink: Callable[[Chunk], object] | None = None,
    ) -> list[Chunk]:
        """The chunks of a whole document; with a `sink`, those delivered until it cancelled."""
        engine = self.incremental(
            doc_id=doc_id, metadata=metadata, encoding=encoding, title=title
        )._engine
        if sink is None:
            return engine.collect(document, True)
        check_sink(sink)
        delivered = []
        for chunk in _iterate(engine, [document]):
            answer = sink(chunk)
            if hasattr(answer, "__await__"):
                getattr(answer, "close", int)()  # or Python warns that it was never awaited
                raise WrongTypeError("chunk() cannot await its sink; use StreamingChunker")
            check_answer(answer)
            delivered.append(chunk)
            if answer is False:
                break
        return delivered

    def stream(
        self,
        pieces: Iterable[Piece],
        *,
        doc_id: str = "doc",
        metadata: Metadata = None,
        encoding: str | None = None,
        title: str | None = None,
    ) -> Iterator[Chunk]:
        """Chunks from an iterable of pieces or an open file, each as soon as it is final."""
        engine = self.incremental(
            doc_id=doc_id, metadata=metadata, encoding=encoding, title=title
        )._engine
        return _iterate(engine, read_pieces(pieces))

    def astream(
        self,
        pieces: AsyncIterable[Piece] | Iterable[Piece],
        *,
        doc_id: str = "doc",
        metadata: Metadata = None,
        encoding: str | None = None,
        title: str | None = None,
    ) -> AsyncGenerator[Chunk, None]:
        """`stream` for an async iterable, which is closed if the chunks end early."""
        engine = self.incremental(
            doc_id=doc_id, metadata=metadata, encoding=encoding, title=title
        )._engine
        return stream_chunks(engine, pieces)


def _iterate(engine: Engine, pieces: Iterable[Piece]) -> Iterator[Chunk]:
    def work(part: str | bytes, final: bool) -> Iterator[Chunk]:
        for step in engine.iterate(part, final):
            if isinstance(step, Chunk):
                yield step
            else:
                step.run()

    for piece in pieces:
        for part in slices(engine.accept(piece)):
            yield from work(part, False)
    yield from work("", True)
