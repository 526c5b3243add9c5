"""The ten strategies, as settings of the shared stages, and the factory."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar

from ._errors import OptionError, UnknownOptionError, describe
from ._parse.anchors import RULES, Slug
from ._settings import checks
from ._settings.adaptive import Adaptive
from ._settings.plan import Cutting, Embed, Plan, Prefix
from ._settings.template import Template
from ._stream.chunker import Chunker, Defaults

_SEPARATORS = ("\n\n", "\n", " ", "")


@dataclass(frozen=True, kw_only=True)
class _MarkdownChunker(Chunker):
    heading_level: int = 6
    prefix: Prefix | str = True
    page_marker: str | re.Pattern[str] | bool | None = None
    markup: str = "clean"
    infer_headings: bool | None = None
    slug: Slug = "github"
    repair: bool | None = None  # None is off, except for a PDF
    links: bool = False

    _markups: ClassVar[tuple[str, ...]] = ("clean", "keep")

    def _markdown(self, plan: Plan, cutting: Cutting = Cutting.BLOCKS) -> Plan:
        prefix = Template.parse(self.prefix) if isinstance(self.prefix, str) else self.prefix
        if not isinstance(prefix, bool) and not callable(prefix):
            checks.refuse("prefix", "True, False, a template or a callable", prefix)
        cleans = checks.choice("markup", self.markup, self._markups) == "clean"
        infers = False if self.infer_headings is None else self.infer_headings
        repairs = False if self.repair is None else self.repair
        switches = {"infer_headings": infers, "repair": repairs, "links": self.links}
        for name, value in switches.items():
            if checks.flag(name, value) and not cleans:
                checks.refuse("markup", f"'clean' when {name} is on", self.markup)
        if not callable(self.slug) and not (isinstance(self.slug, str) and self.slug in RULES):
            checks.refuse("slug", f"{', '.join(map(repr, RULES))} or a callable", self.slug)
        return plan._replace(
            slug=self.slug,
            cleans=cleans,
            infers_headings=infers,
            infers_if_paged=repairs and self.infer_headings is None,
            numbers_if_paged=repairs and self.page_marker is None,
            repairs=repairs,
            cutting=cutting,
            markdown=True,
            heading_level=checks.integer("heading_level", self.heading_level, 1, 6),
            prefix=prefix,
            links=self.links,
            page_marker=checks.page_marker(self.page_marker),
            is_stable=checks.flag("stable", getattr(self, "stable", False)),
        )


@dataclass(frozen=True, kw_only=True)
class WindowChunker(_MarkdownChunker):
    """Slides a window over each section. By default 300 words, with an overlap of 0.05."""

    strategy = "window"
    _markups = ("clean", "keep", "strip")
    _defaults = Defaults(300, "words", 0.05)

    def _make_plan(self, plan: Plan) -> Plan:
        return self._markdown(plan, Cutting.STRIPPED if self.markup == "strip" else Cutting.WORDS)


@dataclass(frozen=True, kw_only=True)
class HybridChunker(_MarkdownChunker):
    """Packs whole blocks, and cuts one that is too large so that each part reads on its own.

    It is the default: 150 words, of what a reader of the page sees.
    """

    min_size: int = 0
    stable: bool = False

    strategy = "hybrid"
    _defaults = Defaults(150, "words", 0)

    def _make_plan(self, plan: Plan) -> Plan:
        min_size = checks.integer("min_size", self.min_size, 0, plan.size)
        return self._markdown(plan)._replace(min_size=min_size)


@dataclass(frozen=True, kw_only=True)
class SemanticChunker(_MarkdownChunker):
    """As `hybrid`, but cuts where the topic changes, which it learns from `embed`.

    `embed` is a callable from a list of texts to their vectors, "hf:ORG/MODEL" or "openai:MODEL".
    """

    embed: str | Embed | None = None

    strategy = "semantic"
    _defaults = Defaults(300, "words", 0)

    def _options_for_own_model(self) -> dict[str, Any]:
        from ._models.embedder import model_of

        model = model_of(self.embed)
        return self._options_for(model.fit()) if model else {}

    def _make_plan(self, plan: Plan) -> Plan:
        from ._models.embedder import load_embedder

        return self._markdown(plan)._replace(embed=load_embedder(self.embed))


@dataclass(frozen=True, kw_only=True)
class HierarchicalChunker(_MarkdownChunker):
    """One chunk for each paragraph, list, table or code block, up to 2,000 words by default."""

    strategy = "hierarchical"
    _defaults = Defaults(2000, "words", 0)

    def _make_plan(self, plan: Plan) -> Plan:
        return self._markdown(plan)._replace(one_block=True)


@dataclass(frozen=True, kw_only=True)
class SentenceChunker(_MarkdownChunker):
    """Packs whole sentences within a section. The overlap is whole sentences too."""

    strategy = "sentence"
    _defaults = Defaults(300, "words", 0)

    def _make_plan(self, plan: Plan) -> Plan:
        return self._markdown(plan, Cutting.SENTENCES)


@dataclass(frozen=True, kw_only=True)
class ParentChildChunker(_MarkdownChunker):
    """A chunk of kind `parent` to hand to the model, followed by its children to embed."""

    parent_size: int | None = None
    stable: bool = False

    strategy = "parent_child"
    _defaults = Defaults(100, "words", 0)

    def _make_plan(self, plan: Plan) -> Plan:
        default = min(5 * plan.size, checks.MAX_SIZE)
        given = default if self.parent_size is None else self.parent_size
        parent_size = checks.integer("parent_size", given, plan.size)
        self._set(parent_size=parent_size)
        return self._markdown(plan)._replace(parent_size=parent_size)


@dataclass(frozen=True, kw_only=True)
class AdaptiveChunker(_MarkdownChunker):
    """Picks a strategy and sizes for each document, and logs why on the logger `streamchunk`."""

    min_size: int | None = None

    strategy = "adaptive"
    _defaults = Defaults(2000, "chars", None)  # the size is the largest of its ceilings

    def _default_size(self, unit: str, most: int | None) -> int | None:
        return None if unit == "chars" else super()._default_size(unit, most)

    def _make_plan(self, plan: Plan) -> Adaptive:
        if self.min_size is not None:
            checks.integer("min_size", self.min_size, 0, plan.size or checks.MAX_SIZE)
        overlap = None if self.overlap is None else partial(checks.overlap_units, self.overlap)
        return Adaptive(self._markdown(plan), str(self.unit), self.min_size, overlap)


@dataclass(frozen=True, kw_only=True)
class RecursiveChunker(Chunker):
    """Plain text, cut at the first of `separators` that makes the parts fit."""

    separators: Sequence[str] = _SEPARATORS

    strategy = "recursive"
    _defaults = Defaults(1000, "chars", 0.1)

    def _make_plan(self, plan: Plan) -> Plan:
        separators = checks.literals("separators", self.separators, allow_empty=True)
        self._set(separators=separators)
        return plan._replace(cutting=Cutting.SEPARATORS, separators=separators)


@dataclass(frozen=True, kw_only=True)
class FixedChunker(Chunker):
    """Plain text in equal windows, which are not trimmed."""

    strategy = "fixed"
    _defaults = Defaults(1000, "chars", 0.1)

    def _make_plan(self, plan: Plan) -> Plan:
        return plan._replace(cutting=Cutting.ANYWHERE)


@dataclass(frozen=True, kw_only=True)
class DelimiterChunker(Chunker):
    """Plain text, cut at every `delimiter`: one literal or several, by default a blank line."""

    delimiter: str | Sequence[str] = "\n\n"

    strategy = "delimiter"
    _defaults = Defaults(10_000, "chars", 0)

    def _make_plan(self, plan: Plan) -> Plan:
        delimiters = checks.literals("delimiter", self.delimiter, allow_empty=False)
        self._set(delimiter=delimiters[0] if isinstance(self.delimiter, str) else delimiters)
        return plan._replace(
            cutting=Cutting.SEPARATORS, separators=_SEPARATORS, delimiters=delimiters
        )


_STRATEGIES: dict[str, type[Chunker]] = {
    chunker.strategy: chunker
    for chunker in (
        WindowChunker,
        HybridChunker,
        HierarchicalChunker,
        SentenceChunker,
        ParentChildChunker,
        AdaptiveChunker,
        RecursiveChunker,
        FixedChunker,
        DelimiterChunker,
        SemanticChunker,
    )
}
_ALIASES = {"fixed_length": "fixed", "structural": "hybrid", "parent_document": "parent_child"}


def create_chunker(strategy: str = "hybrid", **options: Any) -> Chunker:
    """Build a chunker by name, in any letter case. Raises `OptionError` for an unknown name."""
    name = strategy.lower().replace("-", "_") if isinstance(strategy, str) else ""
    chunker = _STRATEGIES.get(_ALIASES.get(name, name))
    if chunker is None:
        known = ", ".join(_STRATEGIES)
        raise OptionError(f"unknown strategy {describe(strategy)}; the strategies are {known}")
    accepted = [field.name for field in fields(chunker)]
    for option, value in options.items():
        if option not in accepted:
            raise UnknownOptionError(
                f"the strategy {chunker.strategy!r} does not take {option}={describe(value)}; "
                f"its options are {', '.join(accepted)}"
            )
    return chunker(**options)
