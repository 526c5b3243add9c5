"""Takes out of a document what its readers do not see, and its parser would show."""

from __future__ import annotations

import re
from collections.abc import Callable

from ._archives import Element, Parts, parsed, written

_OFF = ("0", "false", "off")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_RTF_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.S)
_RTF_TEXT_WORDS = (None, b"u", b"tab", b"emdash", b"endash", b"bullet", b"lquote", b"rquote")
_RTF_TABLES = (b"stylesheet", b"fonttbl", b"colortbl", b"listtable")


def attribute(element: Element | None, name: str) -> str | None:
    """By its name alone, since the strict and the usual Word format differ in their namespaces."""
    items = element.items() if element is not None else ()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def remove(element: Element) -> None:
    """The text that follows it stays."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if previous is not None:
        previous.tail = (previous.tail or "") + (element.tail or "")
    else:
        parent.text = (parent.text or "") + (element.tail or "")
    parent.remove(element)


def _without(xml: bytes, is_hidden: Callable[[Element], bool], tag: str = "{*}*") -> bytes:
    root = parsed(xml)
    hidden = list(filter(is_hidden, root.iter(tag)))
    for element in hidden:
        remove(element)
    return written(root) if hidden else xml


def _inherited(own: dict[str, bool | None], parents: dict[str, str | None]) -> set[str]:
    """The styles that hide text, by their own word or by that of a style they are based on."""
    hiding = set()
    for name in own:
        style: str | None = name
        for _ in own:  # a circle of styles must end too
            if style not in own or own[style] is not None:
                break
            style = parents[style]
        if style and own.get(style):
            hiding.add(name)
    return hiding


def from_word(parts: Parts) -> Parts:
    def vanishes(holder: Element) -> bool | None:
        mark = holder.find("{*}rPr/{*}vanish")
        return None if mark is None else attribute(mark, "val") not in _OFF

    styles = parsed(parts.get("word/styles.xml", b"<styles/>")).iter("{*}style")
    by_id = {attribute(style, "styleId") or "": style for style in styles}
    hiding = _inherited(
        {name: vanishes(style) for name, style in by_id.items()},
        {name: attribute(style.find("{*}basedOn"), "val") for name, style in by_id.items()},
    )

    def is_hidden(run: Element) -> bool:
        # Half of a field would take the text after it for its code.
        if run.find("{*}fldChar") is not None or run.find("{*}instrText") is not None:
            return False
        if (own := vanishes(run)) is not None:
            return own
        paragraph = next(run.iterancestors("{*}p"), run)
        named = run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")
        return any(attribute(style, "val") in hiding for style in named)

    def may_hide(name: str, xml: bytes) -> bool:
        return (
            name.startswith("word/") and name.endswith(".xml") and bool(hiding or b"vanish" in xml)
        )

    return {
        name: _without(xml, is_hidden, "{*}r") if may_hide(name, xml) else xml
        for name, xml in parts.items()
    }


def from_open_document(parts: Parts) -> Parts:
    def hides(style: Element) -> bool | None:
        for properties in style:
            if shown := attribute(properties, "display") or attribute(properties, "visibility"):
                return shown in ("none", "hidden")
        return None

    roots = [parsed(parts[name]) for name in ("styles.xml", "content.xml") if name in parts]
    by_name = {attribute(s, "name") or "": s for root in roots for s in root.iter("{*}style")}
    hiding = _inherited(
        {name: hides(style) for name, style in by_name.items()},
        {name: attribute(style, "parent-style-name") for name, style in by_name.items()},
    )

    def is_hidden(element: Element) -> bool:
        name = element.tag.rpartition("}")[2]
        if name == "page":  # it still counts, so the reader of slides passes over it
            element.set("hidden", str(attribute(element, "style-name") in hiding))
            return False
        if name in ("section", "frame", "custom-shape") and attribute(element, "display") == "none":
            return True
        if name == "p" and attribute(element.find("{*}hidden-paragraph"), "is-hidden") == "true":
            return True
        if name == "hidden-text":
            return attribute(element, "is-hidden") != "false"
        return name == "annotation" or attribute(element, "style-name") in hiding

    content = roots[-1]
    for element in list(filter(is_hidden, content.iter("{*}*"))):
        remove(element)
    return parts | {"content.xml": written(content)}


def from_book(parts: Parts) -> Parts:
    def is_hidden(element: Element) -> bool:
        return "hidden" in element.attrib or bool(_NOT_DISPLAYED.search(element.get("style", "")))

    def may_hide(name: str, xml: bytes) -> bool:
        return name.endswith(("html", ".htm")) and bool(
            re.search(rb"\shidden\b|:\s*(?:none|hidden)", xml)
        )

    return {
        name: _without(xml, is_hidden) if may_hide(name, xml) else xml
        for name, xml in parts.items()
    }


def from_rich_text(data: bytes) -> bytes:
    r"""`\v` hides text, and `\deleted` marks a tracked deletion, each to the end of its group."""
    kept: list[bytes] = []
    groups: list[set[bytes]] = [set()]  # what is turned on in each open one
    for token in _RTF_TOKEN.finditer(data):
        word, on = token[1], groups[-1]
        if token[0] == b"{":
            groups.append(set(on))
        elif token[0] == b"}":
            groups = groups[:-1] or groups
        elif word in (b"v", b"deleted", *_RTF_TABLES):
            (on.discard if token[2] == b"0" else on.add)(word)
        elif word == b"plain":
            on -= {b"v", b"deleted"}
        elif on and word in _RTF_TEXT_WORDS and token[0] != rb"\*" and on.isdisjoint(_RTF_TABLES):
            continue
        kept.append(token[0])
    return b"".join(kept)
