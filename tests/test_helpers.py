import subprocess
import sys
import uuid

import pytest

from streamchunk import OptionError, WindowChunker
from streamchunk.helpers import citation, citation_link, compare, flat_metadata


def test_flat_metadata():
    document = "---\ntags: [a, é]\nsection: news\nnothing:\n---\n# A\n## B\ntext"
    (chunk,) = WindowChunker().chunk(document, doc_id="d")
    flat = flat_metadata(chunk, total_chunks=1)
    assert all(isinstance(value, str | int | float) for value in flat.values())
    assert flat.items() >= {
        "source": "d", "section": "A > B", "chunk_index": 0, "total_chunks": 1, "uuid": chunk.uuid,
        "tags": '["a", "é"]', "metadata_section": "news", "headings": '["A", "B"]',
    }.items()  # fmt: skip
    assert not {"page", "nothing", "total_chunks"} & flat_metadata(chunk).keys()


def test_citations():
    before, under = WindowChunker().chunk("x\n# A\n## `[b](c)` é\ny", doc_id="my docs/a (1).md")
    assert citation(before) == "[my docs/a (1).md]"
    assert citation(under) == "[my docs/a (1).md § A > [b](c) é]"
    assert (
        citation_link(under)
        == r"[my docs/a (1).md § A > \[b\](c) é](my%20docs/a%20%281%29.md#bc-%C3%A9)"
    )
    assert citation_link(under, "https://example.org/a?b=1#top").endswith(
        "(https://example.org/a?b=1#bc-%C3%A9)"
    )


def test_compare():
    old = WindowChunker().chunk("# A\none\n# B\ntwo")
    new = WindowChunker().chunk("# A\nchanged\n# B\ntwo\n# B\ntwo")
    assert compare([chunk.uuid for chunk in old], new) == ([new[0]], [new[1]], [old[0].uuid])


@pytest.mark.parametrize(
    ("adapter", "package"),
    [
        ("arrow", "pyarrow"),
        ("dask", "dask"),
        ("langchain", "langchain_core"),
        ("llama_index", "llama_index"),
    ],
)
def test_a_missing_extra_says_what_to_install(adapter, package):
    program = (
        f"import sys; sys.modules[{package!r}] = None; import streamchunk.integrations.{adapter}"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "MissingExtraError" in result.stderr and "pip install" in result.stderr


@pytest.mark.parametrize("convert", [str, str.encode, uuid.UUID])
def test_compare_refuses_one_uuid(convert):
    chunks = WindowChunker().chunk("text")
    with pytest.raises(OptionError, match="collection of uuids"):
        compare(convert(chunks[0].uuid), chunks)
