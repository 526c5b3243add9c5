"""Inline Markdown to plain text, with source positions. The only module that imports mistletoe.

mistletoe keeps its parser state in module globals, which a host program's renderer also uses and
changes. So this module never calls its tokenizer. It runs the stateless finders itself, and gives
the one stateful function private globals for each call. That needs no lock, and neither side can
see the other. It relies on undocumented internals, which is why the version is capped.
"""

from __future__ import annotations

import re
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

from .syntax import BLOCK_TAGS

# mistletoe's time is cubic, and its recursion linear, in the number of these in one call.
# A title with more keeps its markup.
MAX_MARKS = 128
_MARKS = r"`*_\[\]<"
WITHIN_MAX_MARKS = re.compile(rf"[^{_MARKS}]*(?:[{_MARKS}][^{_MARKS}]*){{0,{MAX_MARKS}}}")
_MAY_HOLD_TOKENS = re.compile(r"[\\`*_\[<~]")
ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|([A-Za-z][A-Za-z0-9]{0,31}));")
_TAG_NAME = re.compile(r"</?([A-Za-z0-9]+)")
_NO_REFERENCES = SimpleNamespace(footnotes={})


class Run:
    """Plain text that stands for `source[start:end]`, and is equal to it unless it is an entity.

    `outer_start` and `outer_end` take in the markup that opens and closes around it.
    """

    is_alt_text = False

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = self.outer_start = start
        self.end = self.outer_end = end


class _Comment:
    """CommonMark 0.31 comments, which may hold `--`; mistletoe's may not."""

    pattern = re.compile(r"(?<!\\)<!--(?:-?>|.*?-->)", re.S)
    parse_inner, parse_group, precedence = False, 0, 5


class _HardBreak:
    pattern = re.compile(r"\\(?=\n)")
    parse_inner, parse_group, precedence = False, 0, 1


@cache
def _mistletoe() -> Any:
    from mistletoe import core_tokens, span_token, span_tokenizer

    return SimpleNamespace(core=core_tokens, spans=span_token, tokenizer=span_tokenizer)


def parse(source: str, html_only: bool = False) -> tuple[list[Run], list[tuple[int, int]]]:
    """The plain text of a bounded piece of inline Markdown, and the spans of its outer tokens."""
    tokens = _find_tokens(source, html_only) if _MAY_HOLD_TOKENS.search(source) else []
    runs: list[Run] = []
    _walk(source, 0, len(source), tokens, runs)
    return runs, [(token.start, token.end) for token in tokens]


def plain_text(source: str, alt_text: bool = True) -> str:
    """A title as plain text. One with too many marks to parse quickly stays as it is."""
    if len(source) > MAX_MARKS and not WITHIN_MAX_MARKS.fullmatch(source):
        return source
    return "".join(run.text for run in parse(source)[0] if alt_text or not run.is_alt_text)


def _find_tokens(source: str, html_only: bool) -> list[Any]:
    library = _mistletoe()
    spans = library.spans
    kinds = [_Comment, spans.HtmlSpan]
    if not html_only:
        kinds = [spans.EscapeSequence, *kinds, spans.Strikethrough, spans.AutoLink, _HardBreak]
    matches = [(match, kind) for kind in kinds for match in kind.pattern.finditer(source)]
    if not html_only:
        code: list[Any] = []
        shared = library.core.find_core_tokens
        private = FunctionType(shared.__code__, {**shared.__globals__, "_code_matches": code})
        matches += [(match, spans.CoreTokens) for match in private(source, _NO_REFERENCES)]
        matches += [(match, spans.InlineCode) for match in code]

    tokens = sorted(
        library.tokenizer.ParseToken(match.start(), match.end(), match, source, kind, None)
        for match, kind in matches
    )
    outer: list[Any] = []
    if tokens:
        last = tokens[0]
        for token in tokens[1:]:
            last = library.tokenizer.eval_tokens(last, token, outer)
        outer.append(last)
    return outer


def _walk(source: str, position: int, end: int, tokens: list[Any], runs: list[Run]) -> None:
    for token in tokens:
        if token.start < position:
            continue
        _add_text(source, position, token.start, runs)
        first = len(runs)
        _add_token(source, token, runs)
        if getattr(token.match, "type", None) == "Image":
            for run in runs[first:]:
                run.is_alt_text = True
        if len(runs) > first:
            runs[first].outer_start = token.start
            runs[-1].outer_end = token.end
        position = token.end
    _add_text(source, position, end, runs)


def _add_token(source: str, token: Any, runs: list[Run]) -> None:
    start, end = token.parse_start, token.parse_end
    if token.cls.parse_group == 0:
        tag = _TAG_NAME.match(source, start, end)
        if tag and (tag[1].lower() == "br" or tag[1].lower() in BLOCK_TAGS):
            runs.append(Run(" ", start, end))
        return
    # mistletoe counts the escaped backslashes before a token as part of it.
    for index in range(token.start, start - 1, 2):
        if source[index : index + 2] != "\\\\":
            break
        runs.append(Run("\\", index + 1, index + 2))
    if token.cls.parse_inner:
        _walk(source, start, end, token.children, runs)
        return
    content = source[start:end]
    if content[0] in " \n" and content[-1] in " \n" and content.strip(" \n"):
        start, end = start + 1, end - 1  # a code span's padding
    runs.append(Run(source[start:end], start, end))


def _add_text(source: str, position: int, end: int, runs: list[Run]) -> None:
    for entity in ENTITY.finditer(source, position, end):
        if decoded := decode_entity(entity):
            if entity.start() > position:
                runs.append(Run(source[position : entity.start()], position, entity.start()))
            runs.append(Run(decoded, entity.start(), entity.end()))
            position = entity.end()
    if position < end:
        runs.append(Run(source[position:end], position, end))


def decode_entity(entity: re.Match[str]) -> str | None:
    # Not html.unescape: it also decodes "&copy=2", and mistletoe swaps its pattern while it runs.
    decimal, hexadecimal, name = entity.groups()
    if name:
        from html.entities import html5

        return html5.get(name + ";")
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
