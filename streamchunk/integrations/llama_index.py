"""A LlamaIndex node parser. Needs the `llama-index` extra."""

from __future__ import annotations

import hashlib
import pickle
import uuid
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from .. import Chunker, HybridChunker, create_chunker
from .._errors import needs
from ._metadata import check_fields, merged_metadata

with needs("llama-index", "llama-index-core"):
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.schema import (
        BaseNode,
        MetadataMode,
        NodeRelationship,
        RelatedNodeInfo,
        TextNode,
    )
    from pydantic import ConfigDict, Field, InstanceOf, field_serializer, field_validator

__all__ = ["StreamchunkNodeParser"]


class StreamchunkNodeParser(NodeParser):
    """A node embeds exactly its chunk's `text`, and its offsets are those of the chunk's body."""

    model_config = ConfigDict(extra="forbid")

    chunker: InstanceOf[Chunker] = Field(default_factory=HybridChunker)
    fields: list[str] | None = None  # the only ones to add to the metadata

    @classmethod
    def class_name(cls) -> str:
        return "StreamchunkNodeParser"

    @field_validator("chunker", mode="before")
    @classmethod
    def _from_config(cls, value: Any) -> Any:
        return create_chunker(**value) if isinstance(value, dict) else value

    @field_validator("fields", mode="before")
    @classmethod
    def _check_fields(cls, value: Any) -> Any:
        return check_fields(value)

    @field_validator("id_func", mode="before")
    @classmethod
    def _default_id_func(cls, value: Any) -> Any:
        """`to_dict` writes only the function's name, which the base class cannot read back."""
        is_default = isinstance(value, dict) and value.get("id_func_name") == "default_id_func"
        return None if is_default else value

    @field_serializer("chunker")
    def _to_config(self, chunker: Chunker) -> dict[str, Any]:
        """This is also the ingestion cache's key, so no two different chunkers may share it."""
        return {name: _fingerprint(value) for name, value in chunker.to_config().items()}

    def __getstate__(self) -> dict[str, Any]:
        """The inherited one deletes what `pickle` refuses, so that a default takes its place."""
        kept = {"chunker": self.chunker, "id_func": self.id_func}
        state = NodeParser.__getstate__(self.model_copy(update=dict.fromkeys(kept)))
        state["__dict__"].update(kept)
        return state

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **_: Any
    ) -> list[BaseNode]:
        return [node for document in nodes for node in self._parse_document(document)]

    def _postprocess_parsed_nodes(
        self, nodes: list[BaseNode], parent_doc_map: Any
    ) -> list[BaseNode]:
        return nodes  # the inherited step would replace exact offsets by a search for the text

    def _parse_document(self, document: BaseNode) -> list[TextNode]:
        source = document.source_node or document.as_related_node_info()
        chunks = self.chunker.chunk(document.get_content(MetadataMode.NONE), doc_id=source.node_id)
        given = document.metadata if self.include_metadata else {}
        nodes: dict[str, TextNode] = {}
        for chunk in chunks:
            metadata = merged_metadata(given, chunk, len(chunks), self.fields)
            hidden = [key for key in metadata if key not in given]
            node = nodes[chunk.id] = TextNode(
                id_=self.id_func(chunk.index, document),
                text=chunk.text,
                metadata=metadata,
                start_char_idx=chunk.start,
                end_char_idx=chunk.end,
                excluded_embed_metadata_keys=list(metadata),
                excluded_llm_metadata_keys=[*document.excluded_llm_metadata_keys, *hidden],
                relationships={NodeRelationship.SOURCE: source},
            )
            if chunk.parent_id:
                _adopt(nodes[chunk.parent_id], node, given)
        for is_parent in (True, False) if self.include_prev_next_rel else ():
            level = [nodes[chunk.id] for chunk in chunks if (chunk.kind == "parent") is is_parent]
            for earlier, later in pairwise(level):
                earlier.relationships[NodeRelationship.NEXT] = _link(later, given)
                later.relationships[NodeRelationship.PREVIOUS] = _link(earlier, given)
        return list(nodes.values())


def _adopt(parent: TextNode, child: TextNode, given: Mapping[str, Any]) -> None:
    child.relationships[NodeRelationship.PARENT] = _link(parent, given)
    siblings = parent.child_nodes or []
    parent.relationships[NodeRelationship.CHILD] = [*siblings, _link(child, given)]


def _link(node: TextNode, given: Mapping[str, Any]) -> RelatedNodeInfo:
    """A link copies its node's metadata, of which the chunk's body would be the most."""
    link = node.as_related_node_info()
    body = "chunk_body" if "body" in given else "body"
    link.metadata = {key: value for key, value in link.metadata.items() if key != body}
    return link


def _fingerprint(value: Any) -> Any:
    """JSON as it is, and an object as a digest. What cannot be pickled never matches the cache."""
    if value is None or isinstance(value, str | int | float | list):
        return value
    try:
        code = getattr(value, "__code__", None)  # a function pickles as its name alone
        identity = (value, code and (code.co_code, code.co_names, repr(code.co_consts)))
        return {"object": hashlib.sha256(pickle.dumps(identity)).hexdigest()}
    except (pickle.PicklingError, AttributeError, TypeError):
        return {"object": uuid.uuid4().hex}
