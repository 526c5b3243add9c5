"""Other chunkers. Each factory gives a fresh function from a document to its final strings."""

from functools import partial

import tiktoken

HEADERS = [("#" * level, f"h{level}") for level in range(1, 7)]


def token_counter():
    encode = tiktoken.get_encoding("cl100k_base").encode_ordinary
    return lambda text: len(encode(text))


def hugging_face_encode(model):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(model)
    if hasattr(tokenizer, "compile"):
        return partial(tokenizer.compile().encode, truncation=None, padding=None)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer.encode


def langchain_recursive(size, overlap=0, tokens=False):
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    count = token_counter() if tokens else len
    return RecursiveCharacterTextSplitter(
        chunk_size=size, chunk_overlap=overlap, length_function=count
    ).split_text


def langchain_pair(size, overlap=0):
    from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter

    by_header = MarkdownHeaderTextSplitter(HEADERS)
    recursive = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap)
    return lambda text: [
        part.page_content for part in recursive.split_documents(by_header.split_text(text))
    ]


def llama_index():
    from llama_index.core import Document
    from llama_index.core.node_parser import MarkdownNodeParser

    parser = MarkdownNodeParser()
    return lambda text: [
        node.text for node in parser.get_nodes_from_documents([Document(text=text)])
    ]


def chonkie_recursive(size, tokens=False):
    from chonkie import RecursiveChunker

    tokenizer = tiktoken.get_encoding("cl100k_base") if tokens else "character"
    chunker = RecursiveChunker(tokenizer=tokenizer, chunk_size=size)
    return lambda text: [chunk.text for chunk in chunker.chunk(text)]


def chonkie_fast(size):
    from chonkie import FastChunker

    chunker = FastChunker(chunk_size=size)
    return lambda text: [chunk.text for chunk in chunker.chunk(text)]


def semchunk(size, tokens=False):
    from semchunk import chunkerify

    # It memoises each counter for good, so a new function keeps one round from helping the next.
    return chunkerify(token_counter() if tokens else lambda text: len(text), size)


def semantic_text_splitter(size, overlap=0, tokens=False):
    from semantic_text_splitter import MarkdownSplitter

    if tokens:
        return MarkdownSplitter.from_tiktoken_model("gpt-4", size, overlap=overlap).chunks
    return MarkdownSplitter(size, overlap=overlap).chunks
