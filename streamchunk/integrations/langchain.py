"""A LangChain text splitter. Needs the `langchain` extra."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from .. import Chunker, HybridChunker, OptionError
from .._errors import needs
from ._metadata import check_fields, merged_metadata

with needs("langchain", "langchain-text-splitters"):
    from langchain_core.documents import Document
    from langchain_text_splitters import TextSplitter

__all__ = ["StreamchunkSplitter"]


class StreamchunkSplitter(TextSplitter):
    """`page_content` is a chunk's `text`, and `start_index` is where its body starts.

    `fields` names the only ones to add to the input's metadata and the front matter.
    """

    fields: list[str] | None = None

    def __init__(
        self, chunker: Chunker | None = None, *, fields: Sequence[str] | None = None
    ) -> None:
        if not isinstance(chunker, Chunker | None):
            raise OptionError(f"chunker must be a Chunker, not {chunker!r}")
        super().__init__(chunk_overlap=0, add_start_index=True)
        self.chunker = chunker or HybridChunker()
        self.fields = check_fields(fields, "start_index")

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in self.chunker.chunk(text)]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        pairs = zip(texts, metadatas or [{}] * len(texts), strict=True)
        return self.split_documents(Document(text, metadata=metadata) for text, metadata in pairs)

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        """A chunk's `doc_id` is its document's `id`, or else its `doc_id` or `source` metadata.

        A `source` gets its `page`, as in `a.pdf#page=2`, and a repeat its count, as in `a.csv#2`.
        """
        split = []
        uses: Counter[str] = Counter()
        for number, document in enumerate(documents):
            given = document.metadata
            doc_id = name = _name(document) or (f"doc-{number}" if number else "doc")
            while doc_id in uses:
                uses[name] += 1
                doc_id = f"{name}#{uses[name]}"
            uses[doc_id] = 1
            chunks = self.chunker.chunk(document.page_content, doc_id=doc_id)
            for chunk in chunks:
                metadata = merged_metadata(copy.deepcopy(given), chunk, len(chunks), self.fields)
                if self.fields is None or "start_index" in self.fields:
                    metadata["start_index"] = chunk.start
                split.append(Document(chunk.text, metadata=metadata))
        return split

    def transform_documents(self, documents: Sequence[Document], **_: Any) -> Sequence[Document]:
        return self.split_documents(documents)

    @classmethod
    def from_tiktoken_encoder(cls, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise OptionError(
            "give the tokenizer to the chunker: "
            "StreamchunkSplitter(HybridChunker(size=256, tokenizer=...))"
        )

    from_huggingface_tokenizer = from_tiktoken_encoder


def _name(document: Document) -> str:
    """A page's name does not depend on the other pages, which may come in other calls."""
    given = document.metadata
    if own := document.id or given.get("doc_id"):
        return str(own)
    source, page = given.get("source"), given.get("page", given.get("page_number"))
    if not source:
        return ""
    return str(source) if page is None else f"{source}#page={page}"
