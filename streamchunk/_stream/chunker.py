"""The base of every strategy: the common options, and the entry points."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

from .._chunk import Chunk, Origin
from .._errors import OptionError, WrongTypeError
from .._metadata import freeze
from .._parse.outline import OutlineEntry
from .._settings import checks
from .._settings.adaptive import Adaptive
from .._settings.plan import Cutting, Plan
from .._settings.sizes import converted
from .._settings.titles import NameAsTitle, check_title
from .._settings.upgrade import upgraded
from .._size.units import Fit, make_measure, spelt_out, tokens_read
from .._text.decoder import check_encoding
from . import checkpoints
from .asynchronous import stream_chunks
from .engine import Engine
from .incremental import IncrementalChunker, ResumableChunker
from .resumable import Resumable
from .sinks import check_answer, check_sink
from .sources import Piece, read_pieces, slices

Metadata = Mapping[str, Any] | None
_TOKENS_PER_WORD = 2  # more than most text needs, for advice that is safe


class _NotGiven(str):
    """A default that can be told from the same text, given."""


DEFAULT_ID: str = _NotGiven("doc")


class Defaults(NamedTuple):
    size: int
    unit: str
    overlap: int | float | None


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
    _defaults: ClassVar[Defaults]
    # Per instance; declared so that they are not options.
    _plan: ClassVar[Plan | Adaptive]
    _unsized: ClassVar[dict[str, Any] | None]  # the options as they were given, if they had no size

    def __new__(cls, **options: Any) -> Self:
        """Pickles and `create_chunker` both hand their options in here, old ones too."""
        if not hasattr(cls, "strategy"):
            raise WrongTypeError("Chunker is a base type: use HybridChunker() or create_chunker()")
        chunker = super().__new__(cls)
        given = upgraded({"strategy": cls.strategy, **options})
        del given["strategy"]
        chunker._set(_given=given)
        return chunker

    def __post_init__(self) -> None:
        given = self.__dict__.pop("_given")
        self._set(**given, _unsized=given if self.size is None else None)
        if self.size is None:
            self._set(**self._options_for_own_model())
        unit = checks.unit(self.unit, self.tokenizer, self._defaults.unit)
        if unit == "tokens":
            self._set(tokenizer=spelt_out(self.tokenizer))
        measure = make_measure(unit, self.tokenizer)
        if self.size is None:
            size = self._default_size(unit, tokens_read(self.tokenizer))
        else:
            size = checks.integer("size", self.size, 1)
        overlap = self._defaults.overlap if self.overlap is None else self.overlap
        if overlap is not None:
            overlap = checks.overlap(overlap, size)
        keywords = checks.integer("keywords", self.keywords, 0)
        self._set(size=size, unit=unit, overlap=overlap, keywords=keywords)

        units = checks.overlap_units(overlap or 0, size or 0)
        plan = self._make_plan(Plan(Cutting.WORDS, measure, size or 0, units, keywords))
        self._set(_plan=plan)

    def _default_size(self, unit: str, most: int | None) -> int | None:
        """`most` is what a model reads, if one is named."""
        size = converted(self._defaults.size, self._defaults.unit, unit)
        return min(size, most or size)

    def _options_for_own_model(self) -> dict[str, Any]:
        """For a strategy that has an embedder."""
        return {}

    def _options_for(self, fit: Fit | None) -> dict[str, Any]:
        """Those that make it count in a model's tokens, and stay within what the model reads."""
        if fit is None or self._unsized is None:
            return {}
        if fit.tokenizer is None:
            raise OptionError(
                "the embedding model has no tokenizer.json, so chunks cannot be fitted to the "
                f"{fit.tokens} tokens that it reads; give a size, such as "
                f"size={max(1, fit.tokens // _TOKENS_PER_WORD)} in words"
            )
        given = self._unsized
        unit = checks.unit(given.get("unit"), given.get("tokenizer"), self._defaults.unit)
        size = self._default_size("tokens", fit.tokens) or fit.tokens
        options = {"unit": "tokens", "tokenizer": fit.tokenizer, "size": size}
        for name, bound in (("overlap", min), ("min_size", min), ("parent_size", max)):
            if type(given.get(name)) is int:
                options[name] = bound(converted(given[name], unit, "tokens"), size)
        return options

    def _fitted(self, fit: Fit | None) -> Chunker:
        """Itself, unless no size was given and the model that embeds its chunks is known."""
        options = self._options_for(fit)
        return type(self)(**{**(self._unsized or {}), **options}) if options else self

    def _with(self, **options: Any) -> Chunker:
        """Built once, since a folder asks for each of its files."""
        variants: dict[object, Chunker] = self.__dict__.setdefault("_variants", {})
        if (key := frozenset(options.items())) not in variants:
            variants[key] = type(self)(**self._all_options() | options)
        return variants[key]

    def _all_options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _set(self, **values: object) -> None:
        self.__dict__.update(values)

    def _make_plan(self, plan: Plan) -> Plan | Adaptive:
        """Check the strategy's own options, and add them to the common ones."""
        raise NotImplementedError

    def to_config(self) -> dict[str, Any]:
        """The keywords with which `create_chunker` rebuilds this chunker."""
        options = self._all_options().items()
        lists = {name: list(value) if type(value) is tuple else value for name, value in options}
        return {"strategy": self.strategy, **lists}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._all_options()), ()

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
        if not hasattr(self, "heading_level") and title is not None:
            if not isinstance(title, NameAsTitle):
                raise OptionError(
                    f"the strategy {self.strategy!r} has no headings, so takes no title"
                )
            title = None
        frozen = freeze(metadata)
        encoding, checked = check_encoding(encoding), check_title(title)
        if resumable:
            return self._resumable(checkpoints.Saved(doc_id, frozen, checked.text, encoding))
        origin = Origin(doc_id, self.strategy, frozen)
        return IncrementalChunker(Engine(self._plan, origin, encoding, checked))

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
                checks.abandon(answer)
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
        return self._stream(
            pieces, None, doc_id=doc_id, metadata=metadata, encoding=encoding, title=title
        )

    def _stream(
        self, pieces: Iterable[Piece], outline: list[OutlineEntry] | None, **keywords: Any
    ) -> Iterator[Chunk]:
        """`stream`, which by its end has also appended the headings to `outline`."""
        engine = self.incremental(**keywords)._engine
        engine.note_outline(outline)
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
