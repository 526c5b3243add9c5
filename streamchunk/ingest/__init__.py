"""The ingestion worker's loop: from many streams, through an embedder, into a store.

_sources.py     what the documents are, and their chunks
_run.py         starts each document, and reports how it ended
_document.py    compares one with its rows, and replaces them once it is whole
_batches.py     embeds and saves the new chunks of all, in shared batches
_stores.py      calls a store's methods, plain or async; the adapters are beside it
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._errors import OptionError
from .._models.embedder import model_of
from .._settings import checks
from .._strategies import HybridChunker
from .._stream.chunker import Chunker
from ..search import Index
from ._calls import in_thread
from ._embedding import Embedding
from ._index_store import IndexStore
from ._report import IngestError, Report
from ._run import Limits, Run
from ._stores import Store

__all__ = ["IngestError", "Report", "ingest"]


async def ingest(
    documents: Any,
    store: Any,
    *,
    embed: Any = None,
    chunker: Chunker | None = None,
    concurrency: int = 8,
    batch: int = 64,
    linger: float = 0.25,
    calls: int = 2,
    prune: bool = False,
    on_done: Callable[[str, Exception | None], object] | None = None,
) -> Report:
    """Brings a store's rows in step with documents, and replaces each only when it is whole.

    `documents` is a folder, or a plain or async iterable of `(doc_id, content[, metadata])`.
    `on_done(doc_id, error)` is called for each. Without it, failures raise `IngestError` once the
    other documents are done.
    """
    if isinstance(linger, bool) or not isinstance(linger, int | float) or not linger >= 0:
        checks.refuse("linger", "a number of seconds", linger)
    limits = Limits(
        checks.integer("concurrency", concurrency, 1),
        checks.integer("batch", batch, 1),
        linger,
        checks.integer("calls", calls, 1),
    )
    if chunker is not None and not isinstance(chunker, Chunker):
        checks.refuse("chunker", "a Chunker", chunker)
    if on_done is not None and not callable(on_done):
        checks.refuse("on_done", "a callable", on_done)
    checks.flag("prune", prune)

    if isinstance(store, Index):
        own = await in_thread(IndexStore, store, chunker, embed)
        rows, chunker = Store(own, prune), own.chunker
        embedding = Embedding(own.embed, limits.calls, is_checked=True) if own.embedder else None
    elif embed is None:
        raise OptionError("embed is required, unless the store is an Index")
    else:
        rows, model = Store(store, prune), await in_thread(model_of, embed)
        chunker = chunker or HybridChunker()
        if model:
            chunker = await in_thread(chunker._fitted, await in_thread(model.fit))
        embedding = Embedding(embed, limits.calls)

    report = await Run(rows, embedding, chunker, limits, on_done).over(documents, prune)
    if report.failed and on_done is None:
        raise IngestError(report) from next(iter(report.failed.values()))
    return report
