"""Where sentences and grapheme clusters end."""

import random

import pytest
import regex
from case_checks import bodies
from contract import keeping

from streamchunk import SentenceChunker


@pytest.mark.parametrize(
    "parts",
    [
        [
            "Dr. Lee met J. Smith, e.g. at 3.14 p.m. on Friday.",
            "See Fig. 2 of v1.2.3 at https://a.b/c.D today.",
        ],
        [
            '"Why not?" she asked the U.S. Army.',
            "Nobody knew (or cared.)",
            "That was all of it, then!",
        ],
        ["It was shown.<sup>1</sup>", "It held too.[2]", "Then 1, . . . N was all."],
        ["It took 5 ms.", "Ms. Lee wrote it in C.", "We then read it all."],
        ["窑温很高。", "真的吗？", "太好了！", "“走吧。”"],
        ["यह पहला वाक्य है।", "यह दूसरा वाक्य है।"],
        ["هل هذا صحيح؟", "نعم هذا صحيح۔"],
    ],
)
def test_sentence_ends(parts):
    document = ("" if "。" in parts[0] else " ").join(parts)
    size = max(map(len, parts)) + 2
    assert bodies(SentenceChunker(size=size, unit="chars", markup="keep"), document) == parts


@pytest.mark.parametrize(
    "sentences",
    [
        ["See Fig. 3.", "It is hot."],
        ["It is hot.", "2.1. It is."],
        ["Il dit « Oui. »", "Elle part donc."],
        ["値は３．１４である．", "次はこれである．"],
        ["བཀྲ་ཤིས་བདེ་ལེགས།", "ཁྱེད་རང་བདེ་པོ།"],
        ["Er kam d. h. Holz kam mit.", "Es sind 3 Mio.", "Das ist Abs. 2 im Text."],
        ["Voir p. ex. Paris ici.", "Il y a env. 30 pages."],
        ["Vino la Sra. Ruiz hoy.", "Es la pág. 3 de EE. UU. hoy."],
        [
            "Он жил в г. Москве.",
            "Это было в 2020 г.",
            "Там 5 млн. книг и т. д.",
            "Всё там так и есть.",
        ],
        ["Set it in the env.", "It is a plain str.", "Call it x or z."],
        ["Really so‽", "Yes it is."],
    ],
)
def test_marks_and_numbers(sentences):
    chunker = SentenceChunker(size=max(map(len, sentences)) + 6, unit="chars", markup="keep")
    assert bodies(chunker, " ".join(sentences)) == sentences


CLUSTERS = [
    "น้ำ",
    "ที่",
    "ก",
    "क्षि",
    "ស្តី",
    "각",
    "\u1100\u1161\u11a8",
    "🇩🇪",
    "👨‍👩‍👧",
    "é",
    "👍🏽",
    "窑",
    "a",
]


@pytest.mark.parametrize("strategy", ["window", "recursive", "hybrid", "sentence", "delimiter"])
@pytest.mark.parametrize("unit", ["words", "approx-tokens", "chars"])
def test_no_cut_splits_a_cluster(strategy, unit):
    rng = random.Random(strategy + unit)
    for size in range(6, 20):
        document = "".join(rng.choices(CLUSTERS, k=150))
        edges = {0, *(found.end() for found in regex.finditer(r"\X", document))}
        chunker = keeping(strategy, size=size, unit=unit, overlap=rng.randrange(size))
        chunks = chunker.chunk(document)
        assert {edge for chunk in chunks for edge in (chunk.start, chunk.end)} <= edges
        assert list(chunker.stream(iter(document))) == chunks
