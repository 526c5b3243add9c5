"""A speaker's turn is a block, and a citation mark stays with its sentence."""

import random

import pytest
from case_checks import bodies
from contract import check, deliver, split_at_random

from streamchunk import HybridChunker, SentenceChunker, create_chunker
from streamchunk._chunk import parts
from streamchunk._parse.document import MAX_TURN

LABELS = {
    "Ann:": "Ann",
    "**Ann Lee:**": "Ann Lee",
    "**Ann**:": "Ann",
    "*Ann:*": "Ann",
    "[00:01:10] Ann:": "Ann",
    "00:01 - ann:": "ann",
    "**[00:01] Ann:**": "Ann",
    "[00:01.5 --> 00:04.0] Speaker 2:": "Speaker 2",
    "Ann (00:01):": "Ann",
    "**Ann** [00:01]:": "Ann",
    "Ann  0:01\n": "Ann",
    "Dr. Ann van Lee (Harbour Board):": "Dr. Ann van Lee",
    "Ann Lee, CFO:": "Ann Lee, CFO",
    "[SPEAKER_00]:": "SPEAKER_00",
    "MR. O'NEIL:": "MR. O'NEIL",
    "Q:": "Q",
    "assistant:": "assistant",
    "Élise :": "Élise",
    "Анна:": "Анна",
    "田中：": "田中",
}
SHORT = "We pass the buoy soon. Keep it well to port. The ebb sets north."
LONG = " ".join(f"Berth {number} is silted up." for number in range(12))


def said(label, words):
    return label + words if label.endswith(("\n", "：")) else f"{label} {words}"


def repeated(document, **options):
    """Each chunk's repeated labels and its body."""
    chunker = HybridChunker(**{"size": 25} | options)
    chunks = chunker.chunk(document)
    assert list(chunker.stream(iter(document))) == chunks
    return [parts(chunk)[1:3] for chunk in chunks]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("label", LABELS)
def test_a_turn_that_fits_is_whole(label, between):
    found = repeated(between.join([said(label, SHORT)] * 4), size=28)
    assert [(head, body[-len(SHORT) :]) for head, body in found] == [("", SHORT)] * 4


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("label", LABELS)
def test_later_parts_name_the_speaker(label, between):
    found = repeated(between.join([f"Bob: {SHORT}", said(label, LONG), f"Bob: {SHORT}"]))
    later = [head for head, body in found if body.startswith("Berth")]
    assert len(later) >= 2 and set(later) == {f"**{LABELS[label]}**\n\n"}
    assert all(not head for head, body in found if not body.startswith("Berth"))


@pytest.mark.parametrize("names", [("Ann", "Bob"), ("ann", "bob")])
def test_turns_need_no_punctuation(names):
    turns = [f"{name}: yeah so we pass the buoy, and then we turn" for name in names * 2]
    assert bodies(HybridChunker(size=20), "\n".join(turns)) == turns


@pytest.mark.parametrize("margin", ["", "> "])
def test_a_wrapped_turn_keeps_its_speaker(margin):
    lines = ["Ann: It is", *["as I said before. The reasons are", "these: it is"] * 12, "silted."]
    heads = [head for head, _ in repeated("\n".join(margin + line for line in lines))]
    assert heads[0] == "" and set(heads[1:]) == {"**Ann**\n\n"}


def test_a_speaker_follows_the_labels_around_it():
    heads = [head for head, _ in repeated(f":::note Minutes\nAnn: {LONG}\n:::\n")]
    assert heads[-1].endswith("Minutes**\n\n**Ann**\n\n")


@pytest.mark.parametrize(
    "opening",
    [
        "The reason is simple:",
        "We leave at 10:30\n",
        "https://example.org says so.",
        "They sailed on to\nLondon: a port.",
        "They gave these\nreasons: silt.",
        "Ann: Hello.\n\n",
        "Ann: Hello.\nThe man at the back: Well.",
    ],
)
def test_nobody_is_named_in_doubt(opening):
    assert {head for head, _ in repeated(said(opening, LONG))} == {""}


def test_wrapped_prose_with_a_colon_is_cut_at_sentences():
    document = "It is far. The ferry goes on to\nLondon: a port. It waits there. Dogs go free."
    assert bodies(HybridChunker(size=13), document)[0].endswith("a port.")


def test_kept_markup_repeats_no_speaker():
    assert {head for head, _ in repeated(f"Ann: {LONG}", markup="keep")} == {""}


@pytest.mark.parametrize("between", [" ", "\n"])
def test_the_look_back_is_bounded(between):
    document = "Ann: " + between.join(["The berth is silted up."] * 3000)
    chunker = HybridChunker(size=50)
    chunks = chunker.chunk(document)
    assert all(("Ann" in chunk.text) == (chunk.start <= MAX_TURN) for chunk in chunks)
    assert deliver(chunker, split_at_random(document, random.Random(0)))[0] == chunks


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "options",
    [
        {"size": 9},
        {"size": 7, "unit": "chars"},
        {"size": 70, "unit": "chars", "overlap": 25},
        {"size": 12, "min_size": 5, "stable": True},
        {"strategy": "parent_child", "size": 8, "parent_size": 30},
    ],
)
def test_transcripts_keep_the_contract(options, seed):
    rng = random.Random(seed)
    words = [SHORT, LONG, "so\nthen: yes", "Yes. [1][2] No. [3]", "well"]
    ends = ["\n", "\n", "\n", "\n\n", "\n> ", "\n- ", "\n  - ", "\n# Item\n"]
    turns = [said(rng.choice([*LABELS, "ann:", "and"]), rng.choice(words)) for _ in range(12)]
    chunker = create_chunker(**{"strategy": "hybrid"} | options)
    check(chunker, "".join(turn + rng.choice(ends) for turn in turns), rng)


@pytest.mark.parametrize("chunker", [HybridChunker, SentenceChunker])
@pytest.mark.parametrize(
    "sentences",
    [
        ["The bar dries. [1][2]", "Pilots board here. [3]", "Tugs wait by it. [4]"],
        ["The bar dries. [1] [2]", "Pilots board. [3, 4]", "Tugs wait. [5-7], [9]"],
        ['It is "dry." [^bar]', "Does it flood? [^2]", "Tugs wait by it."],
        ["The bar dries out.", "[3] shows it well.", "[4](a.md) Has it."],
        ["窑温很高。[1][2]", "真的很高吗？[3]", "那就真是太好了啊！"],
    ],
)
def test_citations_stay_with_their_sentence(chunker, sentences):
    document = ("" if "。" in sentences[0] else " ").join(sentences)
    longest = max(map(len, sentences))
    for size in range(longest, longest + 5):
        assert bodies(chunker(size=size, unit="chars", markup="keep"), document) == sentences


def test_a_mark_after_a_line_end_opens_its_line():
    sources = ["[1] Tide tables of the sound.", "[2] Notes on the quay.", "[3] A ferry's history."]
    assert bodies(HybridChunker(size=8), "\n".join(sources)) == sources
