"""An `Index` as a store of streamed documents.

An index keeps a chunk in the place that its `index` names, so an old and a new row may want the
same place. The new one then takes a spare place, and moves when its document ends.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk
from .._errors import OptionError
from .._stream.chunker import Chunker
from ..search import Index, _records, _rows

_SCRUB_AFTER = 600.0  # seconds, so that an endless run too takes deleted text out of the file


class IndexStore:
    def __init__(self, index: Index, chunker: Chunker | None, embed: Any) -> None:
        self._index, self._database, settings = index, index._database, index._settings
        self.chunker, self.embedder = index.chunker, settings.embedder
        if chunker is not None and chunker not in (self.chunker, settings.given_chunker):
            raise OptionError("an Index brings its own chunker: give it as Index(path, chunker)")
        if embed is not None and not (self.embedder and self.embedder.given == embed):
            raise OptionError("an Index brings its own embedder: give it as Index(path, embed=…)")
        settings.remember_for_streams()
        # Of the open documents' rows, by uuid: where each is, and where it belongs.
        self._places: dict[str, tuple[int, int]] = {}
        self._uuids: dict[str, set[str]] = {}  # by doc_id
        self._scrubbed_at = time.monotonic()

    def embed(self, texts: list[str]) -> Any:
        assert self.embedder
        return self.embedder.embed("document", texts)

    def load(self, doc_id: str) -> Iterator[tuple[Chunk, tuple[float, ...] | None]]:
        with self._database.reading() as reader:
            if number := self._index._streamed(reader, doc_id):
                for key, chunk, vector in _rows.with_vectors(reader, number):
                    self._note(chunk, key, number)
                    yield chunk, vector

    def save(self, chunks: list[Chunk], vectors: list[Any]) -> None:
        written = []
        with self._database.writing() as writer:
            for chunk, vector in zip(chunks, vectors, strict=True):
                doc_id = chunk.doc_id
                number = self._index._streamed(writer, doc_id) or _rows.add(writer, doc_id, False)
                if place := self._places.get(chunk.uuid):
                    key = place[0]
                else:
                    key = _rows.free_key(writer, number, chunk.index)
                _rows.put(writer, key, _records.Packer().pack(chunk))
                if vector is not None:
                    _rows.put_vector(writer, _records.hash_of(chunk), vector)
                written.append((chunk, key, number))
        for each in written:
            self._note(*each)

    def remove(self, uuids: list[str]) -> None:
        known = [uuid for uuid in uuids if uuid in self._places]
        with self._database.writing() as writer:
            for uuid in known:
                _rows.delete(writer, self._places[uuid][0])
        for uuid in known:
            del self._places[uuid]

    def doc_ids(self) -> list[str]:
        with self._database.reading() as reader:
            return _rows.streamed_ids(reader)

    def _note(self, chunk: Chunk, key: int, number: int) -> None:
        self._places[chunk.uuid] = key, _rows.key_of(number, chunk.index)
        self._uuids.setdefault(chunk.doc_id, set()).add(chunk.uuid)

    def _end_document(self, doc_id: str) -> None:
        uuids = self._uuids.pop(doc_id, set())
        places = [self._places.pop(uuid) for uuid in uuids if uuid in self._places]
        misplaced = sorted(place for place in places if place[0] != place[1])
        if misplaced or (uuids and not places):
            with self._database.writing() as writer:
                if number := self._index._streamed(writer, doc_id, True):
                    _rows.settle(writer, number, misplaced)
        if time.monotonic() - self._scrubbed_at > _SCRUB_AFTER and not self._uuids:
            self._end_run()

    def _end_run(self) -> None:
        self._index._fill()  # which drops unused vectors, and embeds rows from before the model
        self._database.scrub()
        self._scrubbed_at = time.monotonic()
