"""Keeps chunks and their checkpoint in one SQLite transaction, so a killed worker loses nothing.

    python examples/resume.py DOCUMENT DATABASE

Run it again after a crash: it reads on from the first byte that it had not taken.
"""

import asyncio
import json
import sqlite3
import sys
from contextlib import closing

from streamchunk import HybridChunker, StreamingChunker

CHUNKER = HybridChunker()
PIECE = 4096  # a checkpoint carries the rest of the piece in hand, so keep it small


async def ingest(path, database):
    database.execute("CREATE TABLE IF NOT EXISTS chunks (id TEXT PRIMARY KEY, row TEXT)")
    database.execute("CREATE TABLE IF NOT EXISTS checkpoints (doc_id TEXT PRIMARY KEY, saved TEXT)")

    def store(chunk):
        with database:
            # OR REPLACE, since after an upgrade a corrected chunk may come again.
            row, saved = json.dumps(chunk.to_dict()), json.dumps(stream.checkpoint())
            database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?)", (chunk.id, row))
            database.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", (path, saved))
        print(chunk.id, flush=True)

    found = database.execute("SELECT saved FROM checkpoints WHERE doc_id = ?", (path,)).fetchone()
    saved = json.loads(found[0]) if found else None
    start = {"resume": saved} if saved else {"doc_id": path, "resumable": True}
    stream = StreamingChunker(CHUNKER, sink=store, **start)
    with open(path, "rb") as file:
        file.seek(saved["taken"] if saved else 0)
        await stream.consume(iter(lambda: file.read(PIECE), b""))


if __name__ == "__main__":
    with closing(sqlite3.connect(sys.argv[2])) as connection:
        asyncio.run(ingest(sys.argv[1], connection))
