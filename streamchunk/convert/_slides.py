"""PowerPoint, through python-pptx: each slide under its title, with its speaker notes."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import pptx

from ._archives import Element, checked_bytes, parsed
from ._formats import Job
from ._hidden import attribute, remove
from ._markdown import escaped, slide, table

Shape = Any  # python-pptx has a class for each kind
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_MAX_TITLE = 120  # characters in a text box that is taken for the title
_TITLE_AREA = 0.25  # of a slide's height, in which that box starts


def read(job: Job) -> Iterator[str]:
    deck = pptx.Presentation(io.BytesIO(checked_bytes(job.path)))
    for number, page in enumerate(deck.slides, 1):
        if page.element.get("show") in ("0", "false"):
            continue
        _choose_alternatives(page.element)
        shapes = list(_shown(page.shapes))
        title = _title(shapes, deck.slide_height or 0)
        notes = _shown(page.notes_slide.shapes) if page.has_notes_slide else ()
        yield slide(
            number,
            " ".join(_lines(title.element)) if title else "",
            [_block(shape) for shape in shapes if shape is not title],
            [line for shape in notes for line in _lines(shape.element) if line != str(number)],
        )


def _choose_alternatives(root: Element) -> None:
    """A shape with a formula is stored in two forms, and python-pptx sees neither."""
    for forms in list(root.iter("{*}AlternateContent")):
        for shape in list(forms[0]) if len(forms) else ():
            forms.addprevious(shape)
        remove(forms)


def _shown(shapes: Any) -> Iterator[Shape]:
    for shape in shapes:
        if attribute(shape.element.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
            continue
        if shape.element.tag.endswith("}grpSp"):
            yield from _shown(shape.shapes)
        elif _role(shape) not in _ON_EVERY_SLIDE:
            yield shape


def _role(shape: Shape) -> str | None:
    return attribute(shape.element.find("*/{*}nvPr/{*}ph"), "type")


def _title(shapes: list[Shape], height: int) -> Shape | None:
    """Many decks have their titles in plain text boxes. The topmost is one, if it is short.

    Lower down it is one only above a subtitle.
    """
    texts = [shape for shape in shapes if shape.has_text_frame and _lines(shape.element)]
    for shape in texts:
        if _role(shape) in ("title", "ctrTitle"):
            return shape
    top = min(texts, key=lambda shape: shape.top or 0, default=None)
    if top is None or ((top.top or 0) > _TITLE_AREA * height and len(texts) != 2):
        return None
    lines = _lines(top.element)
    is_short = len(lines) <= 2 and len("".join(lines)) <= _MAX_TITLE
    return top if is_short and not lines[-1].endswith(".") else None


def _block(shape: Shape) -> str:
    if getattr(shape, "has_table", False):
        return _table(shape.table)
    if getattr(shape, "has_chart", False):
        return _chart(shape.chart)
    if (diagram := shape.element.find(".//{*}relIds")) is not None:  # SmartArt
        data = shape.part.related_part(attribute(diagram, "dm")).blob
        return "".join(f"- {escaped(line)}\n" for line in _lines(parsed(data)))
    return _paragraphs(
        shape.element, shape.is_placeholder and _role(shape) in (None, "body", "obj")
    )


def _paragraphs(element: Element, has_bullets: bool) -> str:
    lines, depth = [], -1
    for paragraph in element.iter("{*}p"):
        if not (text := escaped(_text(paragraph))):
            continue
        marks = {each.tag.rpartition("}")[2] for each in paragraph.iterfind("{*}pPr/*")}
        if marks & {"buChar", "buAutoNum"} or (has_bullets and "buNone" not in marks):
            depth = min(depth + 1, int(attribute(paragraph.find("{*}pPr"), "lvl") or 0))
            lines.append(f"{'  ' * depth}- {text}\n")
        else:
            depth = -1
            lines.append(f"\n{text}\n\n")
    return "".join(lines).strip("\n").replace("\n\n\n", "\n\n")


def _table(grid: Any) -> str:
    """A merged cell is repeated in those that it covers, unless it is a whole row."""
    rows = [[cell.text for cell in row.cells] for row in grid.rows]
    for top, row in enumerate(grid.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin and cell.span_width < len(rows[top]):
                for covered in rows[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = [cell.text] * cell.span_width
    return table(rows)


def _chart(chart: Any) -> str:
    """Its titles, and the values that it draws."""
    root = parsed(chart.part.blob)
    blocks = list(map(escaped, _lines(root)))
    columns: list[tuple[str, dict[str, str]]] = []
    for series in root.iter("{*}ser"):
        if not columns:
            columns.append(("", _points(series, "cat") or _points(series, "xVal")))
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        columns.append((name, _points(series, "val") or _points(series, "yVal")))
    places = sorted({place for _, points in columns for place in points}, key=int)
    rows = [[points.get(place, "") for _, points in columns] for place in places]
    return "\n\n".join([*blocks, table([[name for name, _ in columns], *rows])])


def _points(series: Element, kind: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for point in series.iterfind(f"{{*}}{kind}//{{*}}pt"):
        place = point.get("idx", "0")  # a category with several levels has it once for each
        points[place] = f"{point.findtext('{*}v') or ''} {points.get(place, '')}".strip()
    return points


def _lines(element: Element) -> list[str]:
    return list(filter(None, map(_text, element.iter("{*}p"))))


def _text(paragraph: Element) -> str:
    parts = paragraph.iter("{*}t", "{*}br")
    return "".join(" " if each.tag.endswith("}br") else each.text or "" for each in parts).strip()
