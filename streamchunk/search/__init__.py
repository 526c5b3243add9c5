"""From a folder or a stream to cited passages, with an index in one SQLite file."""

from ._index import Hit, Index
from ._mirror import Counts

__all__ = ["Counts", "Hit", "Index"]
