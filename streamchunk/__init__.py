"""Streaming Markdown chunking for search and RAG: early, identical to batch, in bounded memory."""

from ._chunk import Chunk
from ._chunker import Chunker
from ._errors import (
    DecodeError,
    MissingExtraError,
    OptionError,
    StateError,
    StreamchunkError,
    TokenizerError,
)
from ._incremental import IncrementalChunker
from ._strategies import (
    AdaptiveChunker,
    DelimiterChunker,
    FixedChunker,
    HierarchicalChunker,
    HybridChunker,
    ParentChildChunker,
    RecursiveChunker,
    SentenceChunker,
    WindowChunker,
    create_chunker,
)
from ._streaming import StreamingChunker

__version__ = "0.1.0"

__all__ = [
    "AdaptiveChunker",
    "Chunk",
    "Chunker",
    "DecodeError",
    "DelimiterChunker",
    "FixedChunker",
    "HierarchicalChunker",
    "HybridChunker",
    "IncrementalChunker",
    "MissingExtraError",
    "OptionError",
    "ParentChildChunker",
    "RecursiveChunker",
    "SentenceChunker",
    "StateError",
    "StreamchunkError",
    "StreamingChunker",
    "TokenizerError",
    "WindowChunker",
    "create_chunker",
]
