"""A document's first text, held back until its front matter and `adaptive`'s choice are known."""

from __future__ import annotations

from ._adaptive import SAMPLE, Adaptive
from ._chunk import Chunk, Origin
from ._markdown.front_matter import read_front_matter
from ._metadata import FrozenDict
from ._pipeline import Pipeline
from ._plan import Plan
from ._text.normalizer import Normalizer


class Opening:
    def __init__(self, plan: Plan | Adaptive, origin: Origin, normalizer: Normalizer) -> None:
        self._plan = plan
        self._origin = origin
        self._normalizer = normalizer
        self._held = ""
        self._front_matter: tuple[FrozenDict, int] | None = None

    def feed(self, text: str, final: bool, chunks: list[Chunk]) -> Pipeline | None:
        """The pipeline for the rest, once one could be chosen and given all that was held."""
        plan, origin, seen = self._plan, self._origin, len(self._held)
        text = self._held = self._held + text
        start, title = 0, ""
        if isinstance(plan, Adaptive) or plan.markdown:
            self._front_matter = self._front_matter or read_front_matter(text, final, seen)
            if self._front_matter is None:
                return None
            metadata, start = self._front_matter
            if metadata:
                origin = origin._replace(metadata=FrozenDict(metadata | dict(origin.metadata)))
                title = _title_of(metadata)

        def run(plan: Plan, chunks: list[Chunk]) -> Pipeline:
            pipeline = Pipeline(plan, origin, self._normalizer, text[:start], title)
            pipeline.feed(text[start:], final, chunks)
            return pipeline

        def count_chunks(plan: Plan) -> int:
            trial: list[Chunk] = []
            run(plan, trial)
            return len(trial)

        if isinstance(plan, Adaptive):
            if not final and len(text) - start <= SAMPLE:
                return None
            plan = plan.choose(text[start : start + SAMPLE + 1], count_chunks)
        self._held = ""
        return run(plan, chunks)


def _title_of(metadata: FrozenDict) -> str:
    title = metadata.get("title")
    is_text = isinstance(title, str | int | float) and not isinstance(title, bool)
    # Escapes such as "\\ud83c\\udf89" reach us as two halves of one character.
    whole = str(title).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(whole.split()) if is_text else ""
