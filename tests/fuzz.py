"""Coverage-guided fuzzing, with the guarantees and markdown-it-py as oracles.

    pip install atheris
    python tests/fuzz.py decoder|scanner|cutters|cleaner|repair|checkpoints -max_total_time=600

A finding is saved as crash-*; pass that file's name to run it again.
"""

import random
import re
import sys

import atheris

with atheris.instrument_imports(include=["streamchunk"], enable_loader_override=False):
    import streamchunk
    import streamchunk._rewrite.clean.cleaner
    import streamchunk._rewrite.repair.repair
    import streamchunk._rewrite.wrappers
    import streamchunk._size.tokenizers
    import streamchunk._streaming
    import streamchunk._text.keywords

import contract
import generated
import oracle
from stream.test_checkpoints import check_forged
from test_contract import SETTINGS, UNITS, build

CODECS = [None, *"utf-8 utf-8-sig utf-16 utf-16-be utf-32 cp1252 shift_jis gb18030".split()]
BYTES = [
    b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"\0\0", b"\r\n", b";base64,", b"A" * 127, b"\n# ",
]  # fmt: skip
MARKERS = [
    *["\n"] * 12, "\n\n", *[" "] * 6, "  ", "    ", "\t", "> ", ">", "- ", "* ", "1. ", "2) ", "#",
    "# ", "a", "b",
]  # fmt: skip
# Where markdown-it-py departs from CommonMark or GFM: it takes a line that starts another block for
# a table's header, and it lets a line indented by four continue a quote or end a lazy paragraph.
ORACLE_IS_WRONG = re.compile(
    r"^[ \t>]*(?:[#<>`~*+\[-]|\d+[.)]).*\|.*\n[ \t>]*[|:-][-|: \t]*$"
    r"|(?:>|[-*.)](?:  |\t| ?\t)|^ +(?:[-*]|\d+[.)])).*\n(?:.+\n)*?[ >]*(?: {4}|\t)",
    re.M,
)
TOO_DEEP = re.compile(r"(?:(?:[>*+-]|\d+[.)])[ \t]*){33}")  # text to us, and containers to it


def spell(data, fragments):
    """Each byte as a fragment of Markdown, so that mutations reach deep states quickly."""
    return "".join(fragments[byte % len(fragments)] for byte in data)


def decoder(data):
    encoding = CODECS[data[0] % len(CODECS)]
    source = b"".join(BYTES[byte] if byte < len(BYTES) else bytes([byte]) for byte in data[2:])
    chunker = streamchunk.WindowChunker(size=3, markup="keep")

    def outcome(pieces):
        chunks = []
        try:
            chunks.extend(chunker.stream(pieces, encoding=encoding))
        except streamchunk.DecodeError as error:
            return chunks, error.offset
        return chunks, None

    chunks, offset = whole = outcome([source])
    assert outcome(contract.split_at_random(source, random.Random(data[1]))) == whole
    assert outcome(source[n : n + 1] for n in range(len(source))) == whole
    wide = "utf-32" if source.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")) else None
    wide = wide or ("utf-16" if source.startswith((b"\xff\xfe", b"\xfe\xff")) else None)
    try:
        text = source.decode(encoding or wide or "utf-8")
    except UnicodeDecodeError as error:
        assert offset == len(source) - len(error.object) + error.start
    else:
        assert offset is None and chunks == chunker.chunk(text)
        contract.check_fields(chunker, contract.Source(text, chunker), chunks)


def scanner(data):
    text = "Lead.\n\n" + spell(data[:60], [*MARKERS * 2, *generated.STANDARD]) + "\n"
    found = oracle.scanned_headings(text)
    departs = TOO_DEEP.search(text) or oracle.has_fence_in_html(text)
    if len(text) <= 256 and not (ORACLE_IS_WRONG.search(text) or departs):
        expected = oracle.expected_headings(text.expandtabs(4))  # it miscounts tabs in quotes
        assert [h[:2] for h in found] == [h[:2] for h in expected], text


def cutters(data):
    setting, unit = list(SETTINGS)[data[0] % len(SETTINGS)], list(UNITS)[data[1] % len(UNITS)]
    fragments = [*MARKERS * 2, *generated.STANDARD, *generated.DEPARTURES, *generated.WORDS]
    text = spell(data[3:80], [*fragments, *generated.FRONT_MATTER, "\r"])
    contract.check(build(setting, unit, data[2] + 1), text, random.Random(0))


def repair(data):
    setting = ["hybrid-repair", "window-repair"][data[0] % 2]
    fragments = [
        *MARKERS,
        *generated.PAGED * 4,
        *generated.WORDS[:12],
        *generated.STANDARD[::4],
        "-",
    ]
    contract.check(
        build(setting, "chars", data[2] + 1), spell(data[3:60], fragments), random.Random(0)
    )


def checkpoints(data):
    check_forged(random.Random(data))


def cleaner(data):
    settings = [name for name, options in SETTINGS.items() if options.get("markup") == "clean"]
    setting, unit = settings[data[0] % len(settings)], list(UNITS)[data[1] % len(UNITS)]
    fragments = [
        *MARKERS * 2,
        *generated.WILD,
        *generated.DIALECTS,
        *generated.STANDARD,
        *'[]()<{}`$|\\&"!',
    ]
    contract.check(
        build(setting, unit, data[2] + 1), spell(data[3:60], fragments), random.Random(0)
    )


if __name__ == "__main__":
    target = {f.__name__: f for f in (decoder, scanner, cutters, cleaner, repair, checkpoints)}[
        sys.argv.pop(1)
    ]
    # Long inputs from the start: libFuzzer would spend minutes on those of a few bytes.
    arguments = [sys.argv[0], "-len_control=0", "-max_len=80", *sys.argv[1:]]
    atheris.Setup(arguments, lambda data: target(data) if len(data) > 2 else None)
    atheris.Fuzz()
