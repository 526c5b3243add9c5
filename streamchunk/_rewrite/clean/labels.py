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
    "title",
    "label",
    "header",
    "heading",
    "summary",
    "question",
    "tabName",
    "name",
    "path",
    "query",
    "body",
    "param",
    "file-name",
    "filename",
    "caption",
)
_TELLING: Final = ("type", "default", "description", "subtitle", "caption")
_FLAGS: Final = ("required", "optional", "deprecated")
_SHOWN: Final = ("title", "label", "name", "caption", "alt", "text", "description")
_NOT_SHOWN: Final = frozenset("class style id src file url href link path if when".split())
# Two words, of which the first has a capital; or text in a script that has none.
_PHRASE: Final = re.compile(
    r"(?![^\s]*[/.]\w)(?:(?![a-z])[^\W_]\S* +\S*[^\W\d_]|[\u3040-\ud7ff]{2})"
)


def label(inline: Inline, kind: str, title: str, is_clean: bool = False, start: int = -1) -> str:
    """`start` is an index from which both stand in the source."""
    is_telling = kind.lower() in TYPES or not kind.isascii()
    for part in [kind if is_telling else "", *_ICON.split(title)] if start >= 0 else ():
        inline.keep(part.strip(), start)
    title = title if is_clean else inline.clean(title)
    title = " ".join(_ICON.sub("", title).split() or title.split())
    if not is_telling or title.lower().startswith(kind.lower()):
        return title
    return f"{kind.capitalize()}: {title}" if title else kind.capitalize()


def kind_of(tag: Tag) -> str:
    named = [tag.attributes.get(key, "").strip() for key in ("type", "color", "style", "")]
    kinds = [*named, tag.name[2:]] if tag.name.startswith("{%") else [tag.name.lstrip("{"), *named]
    return next((each for each in kinds if each.lower() in TYPES), "")


def label_of(inline: Inline, tag: Tag) -> str:
    values, kind = {key: value.strip() for key, value in tag.attributes.items()}, kind_of(tag)
    is_tab = tag.name.lower().lstrip("{%").startswith(("tab", "details", "expand"))
    keys = (*_NAMING, "value", "") if is_tab else _NAMING
    title = next((values[key] for key in keys if values.get(key)), "")
    phrases = [phrase for phrase in _phrases(tag) if phrase != title]
    if not (title or phrases):
        return label(inline, kind, values.get("description", ""), start=tag.start)
    title = title or phrases.pop(0)
    more = [values[key] for key in _TELLING if values.get(key) not in (None, "", title, kind)]
    more += [phrase for phrase in phrases if phrase not in more]
    more += [flag for flag in _FLAGS if tag.attributes.get(flag) == ""]
    for value in (kind, title, *more):
        _keep(inline, tag, value, (*keys, *_TELLING))
    more = [f"default {each}" if each == values.get("default") else each for each in more]
    return label(inline, kind, f"{title} ({', '.join(more)})" if more else title)


def _phrases(tag: Tag) -> list[str]:
    """A template can show any of its arguments, so those that read as words are kept."""
    if not tag.name.startswith("{"):
        return []
    named = [value for key, value in tag.attributes.items() if key and key not in _NOT_SHOWN]
    values = [value.strip() for value in [*tag.bare, *reversed(named)]]
    return [value for value in values if _PHRASE.match(value)]


def _keep(inline: Inline, tag: Tag, value: str, keys: tuple[str, ...]) -> None:
    """Of the attributes with that value, the one that is shown is the first among `keys`."""
    if inline.source.notes is not None:
        key = next((key for key in keys if tag.attributes.get(key, "").strip() == value), "")
        start = inline.source.text.find(f"{key}=", tag.start, tag.end) if key else -1
        for part in _ICON.split(value):
            inline.keep(part.strip(), max(start, tag.start))


def shown_attributes(inline: Inline, tag: Tag, keys: tuple[str, ...] = _SHOWN) -> str:
    """What a reader sees of an image, or of a component that has no content."""
    if not tag.is_empty or "Icon" in tag.name:
        return ""
    keys = ("alt",) if tag.name[0].islower() else keys
    written = [tag.attributes[key] for key in keys if key in tag.attributes]
    written += _phrases(tag)
    for value in written:
        _keep(inline, tag, value.strip(), keys)
    values = [inline.clean(value, is_raw=tag.name[0] != "{") for value in written]
    return ": ".join(dict.fromkeys(filter(None, values)))


def open_labelled(state: State, tag: Tag) -> None:
    state.open(Container(tag.name, "", label_of(state.inline, tag), loose=True), tag.end)
