"""Exact token budgets, with every form of tokenizer."""

import pickle
import random
import sys
import threading

import pytest
import tiktoken
from contract import check, keeping
from generated import markdown, small_encoding

from streamchunk import (
    HybridChunker,
    MissingExtraError,
    TokenizerError,
    WindowChunker,
    create_chunker,
)
from streamchunk._size import tokenizers as loading
from streamchunk._size.encoder import token_lengths

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = small_encoding()
AWKWARD = {
    "special": "a <|endoftext|> b [SEP] c",
    "spaces": "a" + " " * 1_100_000 + "b",
    "word": "x" * 100_000,
    "emoji": "👩‍👩‍👧🇯🇵" * 300,
    "surrogates": "a\ud800 \udc00b \ud83d\ude00 " * 50,
    "title": "# " + "very long title " * 40 + "\ntext",
}


def fresh_counter(name):
    if not name.startswith("hf:"):
        return lambda text: len(tiktoken.get_encoding(name).encode_ordinary(text))
    tokenizers = pytest.importorskip("tokenizers")
    tokenizer = tokenizers.Tokenizer.from_pretrained(name[3:])
    if hasattr(tokenizer, "compile"):
        compiled = tokenizer.compile()
        encode = lambda text: compiled.encode(text, truncation=None, padding=None)  # noqa: E731
    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        encode = tokenizer.encode
    return lambda text: len(
        encode("".join("\ufffd" if "\ud800" <= c <= "\udfff" else c for c in text))
    )


@pytest.fixture(params=["cl100k_base", "o200k_base", f"hf:{MINILM}"])
def real(request, vocabularies):
    if request.param.startswith("hf:"):
        request.getfixturevalue("models")
    return request.param, fresh_counter(request.param)


@pytest.mark.parametrize("size", [16, 64, 256, 512])
def test_corpus_fits_when_counted_afresh(corpus, real, size):
    name, count = real
    chunker = WindowChunker(size=size, tokenizer=name, markup="keep")
    for document in corpus.values():
        for chunk in chunker.chunk(document):
            assert chunk.size == count(chunk.text) <= size


def test_windows_of_prose_are_full_and_overlap(data, real):
    prose = (data / "retrieval/chroma/docs/state_of_the_union.md").read_text(encoding="utf-8")
    chunks = WindowChunker(size=256, tokenizer=real[0], markup="keep").chunk(
        "# Address\n\n" + prose
    )
    assert min(chunk.size for chunk in chunks[:-1]) >= 0.95 * 256
    for earlier, later in zip(chunks, chunks[1:], strict=False):  # noqa: RUF007
        shared = earlier.body[later.start - earlier.start :]
        assert 8 <= real[1](shared) - real[1]("") <= 13


def test_the_contract_with_real_tokenizers(real):
    rng = random.Random(real[0])
    for strategy in ("window", "hybrid", "fixed"):
        for size in (5, 16, 100):
            chunker = keeping(strategy, size=size, overlap=0.2, tokenizer=real[0])
            check(chunker, markdown(rng, 30), rng, real[1])
    for document in AWKWARD.values():
        check(
            WindowChunker(size=32, tokenizer=real[0], markup="keep"),
            document,
            rng,
            real[1],
            thorough=False,
        )


@pytest.mark.parametrize("markup", ["keep", "clean"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_text(name, markup):
    chunker = WindowChunker(size=64, tokenizer=SMALL, markup=markup)
    check(chunker, AWKWARD[name], random.Random(0), thorough=False)


def test_windows_split_no_emoji_sequence():
    chunks = WindowChunker(size=60, tokenizer=SMALL).chunk(AWKWARD["emoji"])
    assert all(not chunk.body.replace("👩‍👩‍👧", "").replace("🇯🇵", "") for chunk in chunks)


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_summed_counts_equal_whole_counts_at_awkward_joints(vocabularies, name):
    rng, count = random.Random(name), fresh_counter(name)
    parts = [*"a.!/ \n\n\t\x1c\xa0窑'`", "'s", "123", "```", "\ud83d\ude00", "👩‍👩‍👧", "x" * 200]
    for _ in range(150):
        strategy, size = rng.choice(["window", "hybrid", "fixed"]), rng.choice([4, 20, 150])
        chunker = keeping(strategy, size=size, overlap=0.2, tokenizer=name)
        body = "".join(rng.choices(parts, k=rng.choice([30, 300])))
        check(chunker, rng.choice(["", "# Title\n"]) + body, rng, count)


def characters_in_each_token(encoding, text):
    tokens = encoding.decode_tokens_bytes(encoding.encode_ordinary(text))
    return bytes(sum(not 0x80 <= byte < 0xC0 for byte in token) for token in tokens)


def test_quick_token_lengths_are_those_of_tiktokens_own_tokens(vocabularies, corpus):
    encoding, rng = tiktoken.get_encoding("cl100k_base"), random.Random(1)
    lengths = token_lengths(encoding)
    assert lengths.__name__ == "quick", "tiktoken's pattern or its internals have changed"
    parts = [*"aZé窑1٣.!'ſ \n\r\t\x1c\x85\xa0\u0301\ud800", "'s", "'LL", "1234", "  ", " " * 1024]
    parts += ["<|endoftext|>", "<|unused|>"]
    generated = ("".join(rng.choices(parts, k=rng.randint(0, 12))) for _ in range(5000))
    for text in [*generated, *corpus.values()]:
        assert lengths(text) == characters_in_each_token(encoding, text), text


@pytest.mark.parametrize("text", ["", "a", " the kiln 窑"])
def test_token_lengths_of_an_encoding_with_another_pattern(text):
    assert token_lengths(SMALL)(text) == characters_in_each_token(SMALL, text)


def test_token_lengths_without_tiktokens_internals(vocabularies):
    class Changed:
        """Has what tiktoken documents, and its pattern."""

        def __init__(self, *arguments, **options):
            pass

        def __getattr__(self, name):
            if name == "_core_bpe":
                raise AttributeError(name)
            return getattr(encoding, name)

    encoding, text = tiktoken.get_encoding("cl100k_base"), "Fire the kiln, 窑温很高"
    assert token_lengths.__wrapped__(Changed())(text) == characters_in_each_token(encoding, text)


def test_a_block_that_fits_to_the_token_is_not_cut(vocabularies):
    block = "```py\nx = 1\ny = 2\n```"
    chunker = HybridChunker(size=fresh_counter("cl100k_base")(block), unit="tokens", markup="keep")
    assert [chunk.text for chunk in chunker.chunk(f"{block}\n\n{block}")] == [block] * 2


@pytest.mark.parametrize(
    ("count", "passes"),
    [(lambda text: len(SMALL.encode_ordinary(text)), 1.3), (lambda text: len(text) // 4, 4)],
    ids=["counts add up", "counts do not"],
)
def test_a_callable_sees_each_character_only_a_few_times(count, passes):
    seen = []
    document = "the kiln fires clay and glaze slowly. " * 2000
    WindowChunker(size=256, tokenizer=lambda text: seen.append(len(text)) or count(text)).chunk(
        document
    )
    assert sum(seen) < passes * len(document)


@pytest.mark.parametrize("strategy", ["fixed", "window"])
def test_len_as_a_tokenizer_counts_characters(strategy):
    document = "# Title\n" + "the kiln fires clay and glaze slowly. " * 100
    by_callable = create_chunker(strategy, size=300, overlap=30, tokenizer=len)
    assert by_callable.chunk(document) == create_chunker(
        strategy, size=300, overlap=30, unit="chars"
    ).chunk(document)


def test_text_that_counts_as_nothing_still_ends():
    chunks = WindowChunker(size=4, tokenizer=lambda text: 0).chunk("word " * 20_000)
    assert max(len(chunk.body) for chunk in chunks) < 10_000


def test_names_pickle_by_name(vocabularies):
    chunker = WindowChunker(size=8, tokenizer="text-embedding-3-small")
    assert len(pickle.dumps(chunker)) < 500
    sizes = [chunk.size for chunk in pickle.loads(pickle.dumps(chunker)).chunk("<|endoftext|>")]
    assert (
        sizes
        == [chunk.size for chunk in WindowChunker(size=8, unit="tokens").chunk("<|endoftext|>")]
        == [7]
    )


def test_hugging_face_objects_and_files_are_neither_trusted_nor_changed(models, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    tokenizer = tokenizers.Tokenizer.from_pretrained(MINILM)  # pads and truncates to 128
    before = tokenizer.to_str()
    (tmp_path / "tokenizer.json").write_text(before, encoding="utf-8")
    forms = [tokenizer, tmp_path / "tokenizer.json", f"hf:{MINILM}"]
    if hasattr(tokenizer, "compile"):
        forms.append(tokenizer.compile())
    for form in forms:
        chunker = pickle.loads(pickle.dumps(WindowChunker(size=200, overlap=0, tokenizer=form)))
        assert [chunk.size for chunk in chunker.chunk("word " * 200)] == [200, 4]
    assert tokenizer.to_str() == before


def test_a_transformers_tokenizer_that_its_owner_keeps_using(models):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(MINILM)
    chunker = WindowChunker(size=200, overlap=0, tokenizer=tokenizer)
    tokenizer("hi", max_length=16, truncation=True)
    assert [chunk.size for chunk in chunker.chunk("word " * 200)] == [200, 4]
    assert tokenizer.backend_tokenizer.truncation["max_length"] == 16


@pytest.mark.parametrize("tokenizer", ["nope", "missing.json", 3])
def test_an_unknown_tokenizer_lists_the_forms(tokenizer):
    with pytest.raises(TokenizerError, match="hf:ORG/MODEL"):
        WindowChunker(size=8, tokenizer=tokenizer)


def test_a_callable_must_return_a_count():
    engine = WindowChunker(size=8, tokenizer=str.split).incremental()
    for piece in ("text\n# Heading\n", "more"):
        with pytest.raises(TokenizerError, match="must return a count"):
            engine.push(piece)


@pytest.mark.parametrize("hangs", [False, True])
def test_a_vocabulary_that_cannot_be_loaded(monkeypatch, tmp_path, hangs):
    release = threading.Event()

    def download(address):
        release.wait(10 * hangs)
        raise ConnectionError("no network")

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("tiktoken.load.read_file", download)
    monkeypatch.setattr(loading, "LOAD_TIMEOUT", 0.5 if hangs else 10)
    with pytest.raises(
        TokenizerError, match=f"{'no answer' if hangs else 'no network'}.*TIKTOKEN_CACHE_DIR"
    ):
        WindowChunker(size=8, tokenizer="p50k_base")
    release.set()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(MissingExtraError, match="pip install tokenizers"):
        WindowChunker(size=8, tokenizer="hf:some/model")
