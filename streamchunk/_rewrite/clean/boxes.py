"""Containers whose headings are their own: callouts, notes and groups of tabs."""

from .labels import TYPES, label
from .state import Container, State


class Box(Container):
    """No heading in one that `is_closed` ends it, or a section around it."""

    def __init__(self, name: str, text: str = "", is_closed: bool = True) -> None:
        super().__init__(name, "", text, loose=True)
        self.is_sealed = is_closed
        self.takes_title = False  # from a heading that opens it
        self.has_tabs = False  # each of its outermost headings is a tab's label
        self.first_hashes = 0  # of its first heading


def take_heading(state: State, hashes: int, title: str, end: int) -> bool:
    """True if the heading, whose cleaned title this is, has become a label."""
    boxes = [each for each in state.containers if isinstance(each, Box)]
    if not boxes or not title:
        return False
    box = boxes[-1]
    if box.takes_title and box is state.containers[-1] and not box.is_written:
        box.takes_title = False
        state.set_label(box, label(state.inline, box.kind, title, True), state.index, end)
        return True
    group = boxes[-2] if box.name == "tab" and len(boxes) > 1 else box
    if not group.has_tabs or hashes > (group.first_hashes or hashes):
        return False
    group.first_hashes = hashes
    state.close_from(state.containers.index(group) + 1)
    state.open(Box("tab", title, group.is_sealed), end)
    return True


def hashes_within(state: State, hashes: int) -> int:
    """Of a heading, which must lie below the section around its box."""
    for box in reversed(state.containers):
        if isinstance(box, Box) and box.is_sealed:
            box.first_hashes = min(hashes, box.first_hashes or hashes)
            return hashes + max(0, box.level + 1 - box.first_hashes)
    # Another callout may never be closed, so only a heading that opens it is surely its own.
    inner = state.containers[-1]
    is_own = inner.kind.lower() in TYPES and not inner.is_written and state.levels.has_section
    return max(hashes, inner.level + 1) if is_own else hashes
