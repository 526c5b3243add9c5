"""Every dialect, as a list of records. Where two rules match, the earlier is tried first."""

from functools import lru_cache
from itertools import chain

from ..grammar import Grammar
from . import (
    admonitions,
    blocks,
    elements,
    headings,
    hugo,
    kramdown,
    learn,
    links,
    liquid,
    math,
    mdx,
    myst,
    phrases,
    quarto,
    spans,
    tables,
    vitepress,
)

_FILES = (
    *(liquid, kramdown, myst, quarto, learn, vitepress, mdx, hugo),
    *(elements, phrases, admonitions, math, blocks, tables, headings, links, spans),
)
DIALECTS = [file.RULES for file in _FILES]
_derive = lru_cache(maxsize=4)(Grammar)


def grammar(unwraps: bool) -> Grammar:
    return _derive(tuple(chain.from_iterable(DIALECTS)), unwraps)
