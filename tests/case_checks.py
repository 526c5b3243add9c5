"""Checks a small input against its right result. Each string of a case is a substring."""

import json
from pathlib import Path

import regex
from oracle import PARSER, leaves_fence_open

from streamchunk import create_chunker


def read_cases():
    return {
        f"{path.stem} {case['name']}": case
        for path in sorted((Path(__file__).parent / "cases").glob("*.json"))
        for case in json.loads(path.read_text(encoding="utf-8"))
    }


def tables(text):
    """Each as its rows of cells, the header first."""
    found, is_inside = [], False
    for token in PARSER.parse(text):
        if token.type in ("table_open", "table_close"):
            is_inside = token.nesting > 0
            found += [[]] * is_inside
        elif token.type == "tr_open":
            found[-1].append([])
        elif token.type == "inline" and is_inside:
            found[-1][-1].append(token.content)
    return found


def check_case(case):
    chunker, document = create_chunker(**case["options"]), case["markdown"]
    chunks = chunker.chunk(document)
    assert list(chunker.stream(iter(document))) == chunks
    texts = [chunk.text for chunk in chunks]
    for key in ("under", "anchor", "kind", "page", "end_page"):
        for part, value in case.get(key, {}).items():
            field = "headings" if key == "under" else key
            values = {getattr(chunk, field) for chunk in chunks if part in chunk.body}
            assert values == {tuple(value) if key == "under" else value}, (part, texts)

    def holds(group):
        return any(all(part in text for part in group) for text in texts)

    for group in case.get("together", []) + [[part] for part in case.get("present", [])]:
        assert holds(group), (group, texts)
    for group in case.get("apart", []) + [[part] for part in case.get("absent", [])]:
        assert not holds(group), (group, texts)
    for part, others in case.get("with", {}).items():
        holders = [text for text in texts if part in text]
        assert holders and all(other in text for text in holders for other in others), texts
    for part in case.get("once", []):
        assert sum(chunk.body.count(part) for chunk in chunks) <= 1, (part, texts)
    found = [table for text in texts for table in tables(text)]
    for value, name in case.get("cells", {}).items():
        headers = [
            header
            for table in found
            for row in table[1:]
            for header, cell in zip(table[0], row, strict=True)
            if value in cell
        ]
        assert headers and all(name in header for header in headers), (value, texts)
    for row in case.get("rows", []):
        assert any(row in table for table in found), texts
    if "bodies" in case:
        assert [chunk.body for chunk in chunks] == case["bodies"]
    assert 1 <= len(chunks) <= case.get("most_chunks", len(chunks)), texts
    assert all(chunk.body.endswith(case.get("ends_with", "")) for chunk in chunks), texts
    assert case.get("metadata", {}).items() <= chunks[0].metadata.items()
    if case.get("closed"):
        assert not any(map(leaves_fence_open, texts)), texts
    if case.get("whole_clusters"):
        edges = {0, *(found.end() for found in regex.finditer(r"\X", document))}
        assert {edge for chunk in chunks for edge in (chunk.start, chunk.end)} <= edges, texts


def bodies(chunker, document):
    chunks = chunker.chunk(document)
    assert list(chunker.stream(iter(document))) == chunks
    return [chunk.body for chunk in chunks]
