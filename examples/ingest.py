"""An ingestion worker: a URL, chunked as it downloads, embedded, and upserted into LanceDB.

    pip install httpx lancedb sentence-transformers
    python examples/ingest.py URL DATABASE "a question"

Run it again and it embeds only what changed. Every step can be repeated, so a run that was
killed is mended by the next.
"""

import asyncio
import json
import sys
from contextlib import aclosing

import httpx
import lancedb
import pyarrow as pa
from lancedb.index import FTS
from lancedb.rerankers import RRFReranker
from sentence_transformers import SentenceTransformer

from streamchunk import Chunk, HybridChunker
from streamchunk.helpers import batched, citation, compare

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 16
SCHEMA = pa.schema(
    {
        "uuid": pa.string(),
        "doc_id": pa.string(),
        "text": pa.string(),
        "chunk": pa.string(),
        "vector": pa.list_(pa.float32(), 384),
    }
)


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


async def ingest(url, table, model):
    rows = await table.query().where(f"doc_id = {quoted(url)}").select(["uuid", "vector"]).to_list()
    stored = {row["uuid"]: row["vector"] for row in rows}
    seen, embedded = set(), 0

    chunker = HybridChunker(size=256, tokenizer=f"hf:{MODEL}")
    async with httpx.AsyncClient() as client, client.stream("GET", url) as response:
        response.raise_for_status()
        chunks = chunker.astream(response.aiter_bytes(), doc_id=url)
        async with aclosing(batched(chunks, BATCH)) as batches:
            async for batch in batches:
                added, kept, _ = compare(stored, (c for c in batch if c.uuid not in seen))
                vectors = await asyncio.to_thread(model.encode, [c.text for c in added])
                # A kept chunk is written again, since its position may have moved.
                pairs = [*zip(added, vectors, strict=True), *((c, stored[c.uuid]) for c in kept)]
                await upsert(table, pairs)
                seen.update(chunk.uuid for chunk in batch)
                embedded += len(added)
                print(f"stored {len(seen)}", flush=True)

    # Only now: a download that broke off has raised, and deleted nothing.
    if vanished := stored.keys() - seen:
        await table.delete(f"uuid IN ({', '.join(map(quoted, vanished))})")
    await table.create_index("text", config=FTS(), replace=True)
    print(f"embedded {embedded}, kept {len(seen) - embedded}, deleted {len(vanished)}")


async def upsert(table, pairs):
    rows = [
        {
            "uuid": chunk.uuid,
            "doc_id": chunk.doc_id,
            "text": chunk.text,
            "chunk": json.dumps(chunk.to_dict()),
            "vector": list(vector),
        }
        for chunk, vector in pairs
    ]
    merge = table.merge_insert("uuid").when_matched_update_all().when_not_matched_insert_all()
    await merge.execute(pa.Table.from_pylist(rows, SCHEMA))


async def answer(question, table, model):
    query = table.query().nearest_to(model.encode(question)).nearest_to_text(question)
    for row in await query.rerank(RRFReranker()).limit(3).to_list():
        chunk = Chunk.from_dict(json.loads(row["chunk"]))
        passage = f"{citation(chunk)}\n{chunk.body}"
        # A downloaded document must not be able to send escape sequences to the terminal.
        print("\n" + "".join(c if c.isprintable() or c in "\n\t" else "?" for c in passage))


async def main(url, folder, question):
    model = SentenceTransformer(MODEL)
    database = await lancedb.connect_async(folder)
    table = await database.create_table("chunks", schema=SCHEMA, exist_ok=True)
    await ingest(url, table, model)
    await answer(question, table, model)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    asyncio.run(main(*sys.argv[1:]))
