"""The main job on an installed package: four characters at a time equals batch, and is early."""

import asyncio
import sys
from importlib.resources import files
from pathlib import Path

from streamchunk import StreamingChunker, WindowChunker


async def main(document):
    stream, early = StreamingChunker(), []
    for start in range(0, len(document), 4):
        early += await stream.push(document[start : start + 4])
    chunks = early + await stream.finish()
    assert early and chunks == WindowChunker().chunk(document)
    assert (files("streamchunk") / "py.typed").is_file()
    print(f"{len(chunks)} chunks, {len(early)} of them before the end")


asyncio.run(main(Path(sys.argv[1]).read_text(encoding="utf-8")))
