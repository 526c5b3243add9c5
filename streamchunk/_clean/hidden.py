"""What no reader sees, and is dropped whole: comments, scripts, styles, SVG and MDX statements."""

from __future__ import annotations

import re
from typing import Final

from .brackets import script_end
from .source import MAX_DROPPED, Source

_OPENER: Final = re.compile(r"<!--|\{ ?/\*|%%|<\?|<!(?i:doctype)|<((?i:script|style|svg))(?=[\s>])")
_CLOSERS = {
    "<!--": "-->",
    "{/*": r"\*/ ?\}",
    "{ /*": r"\*/ ?\}",
    "%%": r"%%(?!\w)",
    "<?": r"\?>",
    "<!doctype": ">",
    **{f"<{name}": f"(?i:</{name}>)" for name in ("script", "style", "svg")},
}
# One that opens inside a paragraph must close there too.
_ENDS: Final = {
    (opener, is_inline): re.compile(rf"({closer})" + r"|\n[ \t]*(?:\n|<!--)" * is_inline)
    for opener, closer in _CLOSERS.items()
    for is_inline in (False, True)
}
_EMPTY_SVG: Final = re.compile(r"<svg[^<>]*/>")
_IMPORT: Final = re.compile(
    r"""(?:import\s+(?:(?:type )?(?:[\w$]+,?\s*)?(?:\{[^{}]*\}|\* as [\w$]+)?\s*from\s*)?"""
    r"""(["'])[^"'\n]+\1(?: (?:with|assert) \{[^{}]*\})?;?[ \t]*)++(?://.*)?(?=\n|\Z)"""
)
_EXPORT: Final = re.compile(
    r"export (?:(?:const|let|var) (?:[\w$]+ ?[=:]|[{\[])|\{|\* (?:from|as) "
    r"|type \w+ = |interface \w+ \{"
    r"|(?:default )?(?:(?:async )?function[ *][\w$ ]*\(|class \w+ (?:extends|\{))"
    r"|default (?:[({\[<]|[\w$]+(?:\(|;?\n)))"
)


def hidden_end(source: Source, index: int, is_inline: bool) -> int | None:
    if not (found := source.match(_OPENER, index)):
        return None
    opener, text = found[0].lower(), source.text
    if opener == "%%":  # not `100%%`, and a notebook's `%%time` closes no later paragraph
        if not source.before(index).isspace():
            return None
        is_inline = is_inline or not text[found.end()].isspace()
    elif opener == "<?":
        is_inline = True
    elif empty := source.match(_EMPTY_SVG, index):
        return empty.end()
    start = index + 2 if opener == "<!--" else found.end()  # `<!-->` is a comment too
    closer = source.find(_ENDS[opener, is_inline], start, MAX_DROPPED)
    return closer.end() if closer and closer[1] else None


def statement_end(source: Source, index: int) -> int | None:
    if source.match(_EXPORT, index):
        return script_end(source, index, is_statement=True)
    is_import = source.text.startswith("import", index)
    return found.end() if is_import and (found := source.match_paragraph(_IMPORT, index)) else None
