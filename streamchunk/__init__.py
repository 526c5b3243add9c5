"""Streaming Markdown chunking for search and RAG: early, identical to batch, in bounded memory."""

TYPE_CHECKING = False  # as `typing` has it, without the time that its import takes
if TYPE_CHECKING:
    from ._chunk import Chunk, Link
    from ._errors import (
        DecodeError,
        MissingExtraError,
        OptionError,
        StateError,
        StreamchunkError,
        TokenizerError,
    )
    from ._strategies import (
        AdaptiveChunker,
        DelimiterChunker,
        FixedChunker,
        HierarchicalChunker,
        HybridChunker,
        ParentChildChunker,
        RecursiveChunker,
        SemanticChunker,
        SentenceChunker,
        WindowChunker,
        create_chunker,
    )
    from ._stream.chunker import Chunker
    from ._stream.incremental import IncrementalChunker
    from ._streaming import StreamingChunker

__version__ = "0.4.0"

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
    "Link",
    "MissingExtraError",
    "OptionError",
    "ParentChildChunker",
    "RecursiveChunker",
    "SemanticChunker",
    "SentenceChunker",
    "StateError",
    "StreamchunkError",
    "StreamingChunker",
    "TokenizerError",
    "WindowChunker",
    "create_chunker",
]

if not TYPE_CHECKING:
    # The engine loads on first use, so that `streamchunk --version` and `--help` start quickly.

    def __getattr__(name):
        from importlib import import_module

        modules = ("_errors", "_chunk", "_stream.chunker", "_strategies", "_streaming")
        for module in modules if name in __all__ else ():
            if value := getattr(import_module(f".{module}", __name__), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
