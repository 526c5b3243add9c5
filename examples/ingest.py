"""A store of one's own: a folder into LanceDB, and a question out as a cited context.

    pip install '.[dense]' lancedb
    python examples/ingest.py FOLDER DATABASE "a question"

Run it again and it embeds only new text. The database mirrors that one folder.
"""

import asyncio
import json
import sys

import lancedb
import pyarrow as pa
from lancedb.index import FTS
from sentence_transformers import SentenceTransformer

from streamchunk import Chunk, HybridChunker
from streamchunk.context import assemble
from streamchunk.helpers import citation
from streamchunk.ingest import ingest

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOKENIZER = f"hf:{MODEL}"


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def pair(row):
    return Chunk.from_dict(json.loads(row["chunk"])), row["vector"]


class LanceStore:
    def __init__(self, database, dimensions):
        columns = dict.fromkeys(["uuid", "doc_id", "text", "chunk"], pa.string())
        schema = pa.schema(columns | {"vector": pa.list_(pa.float32(), dimensions)})
        self.table = lancedb.connect(database).create_table("chunks", schema=schema, exist_ok=True)

    def load(self, doc_id):
        rows = self.table.search().where(f"doc_id = {quoted(doc_id)}").limit(None).to_list()
        return map(pair, rows)

    def save(self, chunks, vectors):
        rows = [
            {"uuid": c.uuid, "doc_id": c.doc_id, "text": c.text, "chunk": json.dumps(c.to_dict())}
            | {"vector": vector}
            for c, vector in zip(chunks, vectors, strict=True)
        ]
        merge = self.table.merge_insert("uuid").when_matched_update_all()
        merge.when_not_matched_insert_all().execute(pa.Table.from_pylist(rows, self.table.schema))

    def remove(self, uuids):
        self.table.delete(f"uuid IN ({', '.join(map(quoted, uuids))})")

    def doc_ids(self):
        return {
            row["doc_id"] for row in self.table.search().select(["doc_id"]).limit(None).to_list()
        }

    def sample(self):
        return next(map(pair, self.table.head(1).to_pylist()), None)


def main(folder, database, question):
    model, chunker = SentenceTransformer(MODEL), HybridChunker(tokenizer=TOKENIZER)
    vector = model.encode(question)
    store = LanceStore(database, len(vector))
    # One call at a time, since a model's tokenizer must not be shared between threads.
    run = ingest(folder, store, embed=model.encode, chunker=chunker, calls=1, prune=True)
    report = asyncio.run(run)
    print(f"embedded {report.embedded}, saved {report.saved}, removed {report.removed}")

    # Without positions, a question in double quotes fails.
    store.table.create_index("text", config=FTS(with_position=True), replace=True)
    rows = store.table.search(query_type="hybrid").vector(vector).text(question).limit(8).to_list()
    context = assemble([pair(row)[0] for row in rows], 600, tokenizer=TOKENIZER)
    sources = [f"{each.number:>3}  {citation(each, pages=True)}" for each in context.passages]
    shown = "\n".join(["", context.text, "", *sources])
    # A document must not be able to send escape sequences to the terminal.
    print("".join(c if c.isprintable() or c in "\n\t" else "?" for c in shown))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
