"""A store in memory that can be made to fail, an embedder, and documents."""

import hashlib

from streamchunk import HybridChunker


def vector_of(text, model=""):
    return [
        float(byte - 128)
        for byte in hashlib.sha256((model + text).encode("utf-8", "replace")).digest()[:16]
    ]


def embed(texts):
    return list(map(vector_of, texts))


def document(*words):
    return "".join(f"# {word}\n\nAll about {word}.\n\n" for word in words)


def fresh(documents, chunker=None):
    """By uuid, the chunks that a store must hold. Of twins, the first counts."""
    chunker = chunker or HybridChunker()
    chunks = [c for doc_id, text in documents for c in chunker.chunk(text, doc_id=doc_id)]
    return {chunk.uuid: chunk for chunk in reversed(chunks)}


class Memory:
    def __init__(self, before=lambda: None, after=lambda: None):
        self.rows, self.saves, self.before, self.after = {}, [], before, after

    @property
    def chunks(self):
        return {uuid: chunk for uuid, (chunk, _) in self.rows.items()}

    def load(self, doc_id):
        self.before()
        return [row for row in self.rows.values() if row[0].doc_id == doc_id]

    def save(self, chunks, vectors):
        self.before()
        self.saves.append(len(chunks))
        self.rows = self.rows | {c.uuid: (c, v) for c, v in zip(chunks, vectors, strict=True)}
        self.after()

    def remove(self, uuids):
        self.before()
        self.rows = {uuid: row for uuid, row in self.rows.items() if uuid not in uuids}
        self.after()

    def doc_ids(self):
        return {chunk.doc_id for chunk in self.chunks.values()}
