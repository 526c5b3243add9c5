"""What a container's label says, and what a tag shows."""

import re
from typing import Final

from .inline import Inline
from .state import Container, State
from .tags import Tag

# Types that tell a reader something. Others, such as `tab` or `details`, only say how it looks.
TYPES: Final = frozenset(
    "abstract attention bug caution check danger deprecated error example failure faq hint "
    "important info note notice question quote seealso success summary tip todo warn "
    "warning".split()
)
_ICON: Final = re.compile(r":(?:material|octicons|fontawesome|simple|lucide)-[\w-]+:")
_NAMING: Final = (
    "title", "label", "header", "heading", "summary", "question", "tabName", "name", "path",
    "query", "body", "param", "file-name", "filename", "caption",
)  # fmt: skip
_TELLING: Final = ("type", "default", "description", "subtitle", "caption")
_FLAGS: Final = ("required", "optional", "deprecated")
_SHOWN: Final = ("title", "label", "name", "caption", "alt", "text", "description")


def label(inline: Inline, kind: str, title: str) -> str:
    title = inline.clean(title)
    title = " ".join(_ICON.sub("", title).split() or title.split())
    if kind.lower() not in TYPES or title.lower().startswith(kind.lower()):
        return title
    return f"{kind.capitalize()}: {title}" if title else kind.capitalize()


def label_of(inline: Inline, tag: Tag) -> str:
    values = {key: value.strip() for key, value in tag.attributes.items()}
    kinds = (tag.name.lstrip("{"), *(values.get(key, "") for key in ("type", "color", "")))
    kind = next((each for each in kinds if each.lower() in TYPES), "")
    is_tab = tag.name.lower().lstrip("{").startswith(("tab", "details", "expand"))
    keys = (*_NAMING, "value", "") if is_tab else _NAMING
    title = next((values[key] for key in keys if values.get(key)), "")
    if not title:
        return label(inline, kind, values.get("description", ""))
    more = [values[key] for key in _TELLING if values.get(key) not in (None, "", title, kind)]
    more = [f"default {each}" if each == values.get("default") else each for each in more]
    more += [flag for flag in _FLAGS if tag.attributes.get(flag) == ""]
    return label(inline, kind, f"{title} ({', '.join(more)})" if more else title)


def shown_attributes(inline: Inline, tag: Tag) -> str:
    """What a reader sees of an image, or of a component that has no content."""
    if not tag.is_empty or "Icon" in tag.name:
        return ""
    keys = ("alt",) if tag.name[0].islower() else _SHOWN
    values = (inline.clean(tag.attributes.get(key, "")) for key in keys)
    return ": ".join(dict.fromkeys(filter(None, values)))


def open_labelled(state: State, tag: Tag) -> None:
    state.open(Container(tag.name, "", label_of(state.inline, tag), loose=True), tag.end)
