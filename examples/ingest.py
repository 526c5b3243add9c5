"""A folder or a URL into LanceDB, and a question out as a cited context.

    pip install httpx lancedb sentence-transformers
    python examples/ingest.py FOLDER_OR_URL DATABASE "a question"

Run it again and it embeds only new text. Every step can be repeated, so a run that was killed is
mended by the next. A database holds the vectors of one model, and refuses any other.
"""

import json
import math
import os
import sys
from collections import Counter
from itertools import islice

import httpx
import lancedb
import pyarrow as pa
from lancedb.index import FTS
from lancedb.rerankers import RRFReranker
from sentence_transformers import SentenceTransformer

from streamchunk import Chunk, HybridChunker
from streamchunk.context import assemble
from streamchunk.helpers import citation
from streamchunk.sync import chunk_folder, diff

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOKENIZER = f"hf:{MODEL}"
BATCH, HITS, BUDGET = 16, 8, 600
TOLERANCE = 0.02  # of a vector's length; other hardware rounds differently


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def open_table(database, model):
    connection = lancedb.connect(database)
    vector = pa.list_(pa.float32(), len(model.encode("any text")))
    if "chunks" not in connection.list_tables().tables:
        columns = dict.fromkeys(["uuid", "origin", "text", "chunk"], pa.string())
        return connection.create_table("chunks", schema=pa.schema(columns | {"vector": vector}))
    table = connection.open_table("chunks")
    # The stored vectors themselves say whose they are, even if a model changes under its name.
    if table.schema.field("vector").type != vector or any(
        math.dist(row["vector"], model.encode(row["text"])) > TOLERANCE * math.hypot(*row["vector"])
        for row in table.head(4).to_pylist()
    ):
        sys.exit(
            f"{database} holds the vectors of another model than {MODEL}, and the two cannot be "
            "compared. Go back to that model, or give a new DATABASE."
        )
    return table


def read_chunks(origin):
    chunker = HybridChunker(tokenizer=TOKENIZER)
    if not origin.startswith(("http://", "https://")):
        yield from chunk_folder(chunker, origin)
        return
    with httpx.stream("GET", origin, follow_redirects=True, timeout=120) as response:
        response.raise_for_status()
        yield from chunker.stream(response.iter_bytes(), doc_id=origin)


def ingest(origin, table, model):
    ours = f"origin = {quoted(origin)}"  # so that one database can hold several

    def select(column, uuids=None):
        where = f"{ours} AND uuid IN ({', '.join(map(quoted, uuids))})" if uuids else ours
        rows = table.search().where(where).select(["uuid", column]).limit(None).to_list()
        return {row["uuid"]: row[column] for row in rows}

    old = (Chunk.from_dict(json.loads(row)) for row in select("chunk").values())
    changes, counts = diff(old, read_chunks(origin)), Counter()
    while batch := list(islice(changes, BATCH)):
        if written := [change for change in batch if change.chunk]:
            stored = select("vector", [change.vector_from or change.uuid for change in written])
            vectors = {c.chunk.text: stored.get(c.vector_from or c.uuid) for c in written}
            new = [text for text, vector in vectors.items() if vector is None]
            vectors.update(zip(new, model.encode(new).tolist(), strict=True))
            upsert(table, origin, [change.chunk for change in written], vectors)
            counts.update(embedded=len(new), written=len(written))
            print(f"stored {counts['written']}", flush=True)
        # These come last: a download that broke off has raised, and deleted nothing.
        if gone := [change.uuid for change in batch if change.action == "delete"]:
            table.delete(f"{ours} AND uuid IN ({', '.join(map(quoted, gone))})")
            counts.update(deleted=len(gone))
    table.create_index("text", config=FTS(), replace=True)
    print(", ".join(f"{name} {counts[name]}" for name in ("embedded", "written", "deleted")))


def upsert(table, origin, chunks, vectors):
    rows = [
        {
            "uuid": chunk.uuid,
            "origin": origin,
            "text": chunk.text,
            "chunk": json.dumps(chunk.to_dict()),
            "vector": vectors[chunk.text],
        }
        for chunk in chunks
    ]
    merge = table.merge_insert(["origin", "uuid"]).when_matched_update_all()
    merge.when_not_matched_insert_all().execute(pa.Table.from_pylist(rows, table.schema))


def answer(question, table, model):
    query = table.search(query_type="hybrid").vector(model.encode(question)).text(question)
    rows = query.rerank(RRFReranker()).limit(HITS).to_list()
    hits = [Chunk.from_dict(json.loads(row["chunk"])) for row in rows]
    context = assemble(hits, BUDGET, tokenizer=TOKENIZER)
    sources = [f"{each.number:>3}  {citation(each, pages=True)}" for each in context.passages]
    shown = "\n".join(["", context.text, "", *sources])
    # A downloaded document must not be able to send escape sequences to the terminal.
    print("".join(c if c.isprintable() or c in "\n\t" else "?" for c in shown))


def main(origin, database, question):
    model = SentenceTransformer(MODEL)
    table = open_table(database, model)
    ingest(os.path.realpath(origin) if os.path.isdir(origin) else origin, table, model)
    answer(question, table, model)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
