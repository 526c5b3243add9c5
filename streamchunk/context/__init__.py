"""From retrieved chunks to a context for a model: in order, cited, and within a budget."""

from ._assemble import assemble
from ._layout import Context, Passage

__all__ = ["Context", "Passage", "assemble"]
