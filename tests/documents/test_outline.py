"""The headings that are noted while a file is chunked."""

import random

import pytest
from generated import DIALECTS, PAGED, markdown

from streamchunk import create_chunker
from streamchunk._documents.folders import InputFile
from streamchunk._documents.reading import file_chunks

GUIDE = """\
---
title: Kilns
---
<!-- not shown -->
# Kilns

## Firing

### Notes
Slowly.

### Notes
Twice.

## Glaze *mixing* {#glaze}

### Sieves
{: #mesh}

Eighty.
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.md", **options):
        (tmp_path / name).write_bytes(text.encode())
        arguments = create_chunker(**options), InputFile(str(tmp_path / name), name), None, {}
        outline = []
        chunks = list(file_chunks(*arguments, outline))
        assert chunks == list(file_chunks(*arguments))
        return chunks, outline

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "options", [{}, {"min_size": 50}, {"strategy": "adaptive"}, {"strategy": "parent_child"}]
)
def test_each_heading_has_its_final_anchor_and_its_place(read, options, line_end):
    text = GUIDE.replace("\n", line_end)
    _, outline = read(text, **options)
    assert [(each.level, each.title, each.anchor, each.line) for each in outline] == [
        (1, "Kilns", "kilns", 5),
        (2, "Firing", "firing", 7),
        (3, "Notes", "notes", 9),
        (3, "Notes", "notes-1", 12),
        (2, "Glaze mixing", "glaze", 15),
        (3, "Sieves", "mesh", 17),
    ]
    lines = text.splitlines(keepends=True)
    assert [each.start for each in outline] == [
        len("".join(lines[: each.line - 1])) for each in outline
    ]


def test_a_heading_that_starts_no_section_is_left_out_and_renames_none(read):
    _, outline = read(GUIDE, heading_level=2)
    assert [each.anchor for each in outline] == ["kilns", "firing", "glaze"]


def test_a_slide_without_a_title_starts_after_the_text_before_it(read):
    chunks, outline = read("## Named {% #id %}\n\n<!-- Slide number: 3 -->\nSmile\n")
    assert [each.title for each in outline] == ["Named", ""]
    assert chunks[0].end <= outline[1].start <= chunks[1].start


def test_a_strategy_without_headings_gives_none(read):
    assert read(GUIDE, strategy="recursive")[1] == []


def test_a_converted_file_has_an_outline(read):
    pytest.importorskip("anydoc")
    cell = '{"cell_type": "markdown", "source": "# One\\n## Two\\nText."}'
    _, outline = read(f'{{"nbformat": 4, "cells": [{cell}]}}', "a.ipynb")
    assert [each.anchor for each in outline] == ["one", "two"]


@pytest.mark.parametrize(
    "options", [{}, {"markup": "keep"}, {"strategy": "window"}, {"repair": True}]
)
def test_chunks_lie_under_the_headings_that_they_name(read, options):
    for seed in range(10):
        text = markdown(random.Random(seed), 60, more=DIALECTS + PAGED)
        text = text.replace("\0", "").replace("\ud800", "")  # no text file holds these
        chunks, outline = read(text, size=20, **options)
        assert [each.start for each in outline] == sorted(each.start for each in outline)
        for each in outline:
            assert each.line == len((text[: each.start] + "x").encode().splitlines())
        for chunk in chunks:
            if chunk.anchor:
                assert any(
                    each.anchor == chunk.anchor and each.start <= chunk.start for each in outline
                )
