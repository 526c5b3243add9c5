"""Form feeds and base64 payloads, which are rewritten ahead of the scanner."""

import gc

import pytest
from case_checks import bodies

from streamchunk import HybridChunker, WindowChunker


def test_a_form_feed_ends_the_line_but_not_its_number():
    document = "a\fb\n\f# T\nc\f\fd\n\fPage 9\ne"
    chunker = HybridChunker(page_marker=r"\f(?:Page (\d+))?", markup="keep")
    assert bodies(chunker, document) == [document[c.start : c.end] for c in chunker.chunk(document)]
    assert [(c.body, c.section, c.page, c.start_line) for c in chunker.chunk(document)] == [
        ("a", "", 1, 1), ("b", "", 2, 1), ("c", "T", 3, 3), ("d", "T", 5, 3), ("e", "T", 9, 5),
    ]  # fmt: skip


@pytest.mark.parametrize("wrap", ["\n", "\r\n", "\n    ", " ", "&#10;", "%0A", "%2B"])
@pytest.mark.parametrize("last", ["QQ==", "QQ%3D%3D", "QUJD"])
def test_a_payload_may_be_wrapped_or_percent_encoded(wrap, last):
    document = f"![a](data:;base64,{('QUJD' * 19 + wrap) * 5}{last})\nAn hour."
    assert bodies(WindowChunker(markup="keep"), document) == ["![a](data:;base64,)\nAn hour."]
    (chunk,) = WindowChunker(markup="keep").chunk(document)
    assert (chunk.end, chunk.end_line) == (len(document), document.count("\n") + 1)


def test_words_after_a_payload_stay():
    document = f"[a]: data:;base64,{('QUJD' * 19 + chr(10)) * 5}Done\nhere"
    assert bodies(WindowChunker(markup="keep"), document) == ["[a]: data:;base64,\nDone\nhere"]


def test_a_document_is_freed_without_the_garbage_collector():
    chunker, document = HybridChunker(), "# Tides\n\nThe bar dries.\n"
    chunker.chunk(document)  # which imports and compiles
    gc.collect()
    gc.disable()
    try:
        chunker.chunk(document)
        assert gc.collect() == 0
    finally:
        gc.enable()
