"""Questions, with their evidence found in the documents."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .. import StreamchunkError
from ._rows import Row, named, read_rows

Evidence = tuple[str, int, int]  # document, start, end

# What changes when people type a quotation, or copy it from the rendered page.
_TYPED = str.maketrans("‘’“”–—‑", "''\"\"---", "*_`[]|\\\u200b\u00ad")
_UNSEEN = re.compile(r"(?m)\]\([^()\s]*\)|</?[A-Za-z][^<>]{0,200}>|^[ >]*(?:#+ |[-+•] )?")


class Question(NamedTuple):
    text: str
    evidence: tuple[Evidence, ...]


class QuestionError(StreamchunkError, ValueError):
    """Its message has one line for each problem in the questions file."""


def read_questions(path: str | os.PathLike[str], documents: Mapping[str, str]) -> list[Question]:
    """Read JSON Lines or CSV. Flat rows with the same question are one question."""
    finder = _Finder(documents)
    questions: dict[object, Question] = {}
    problems = []
    for line, row in read_rows(Path(path).read_bytes()):
        try:
            if isinstance(row, str):
                raise QuestionError(row)
            if not isinstance(row.get("question"), str) or not row["question"].strip():
                raise QuestionError("there is no question")
            spans = tuple(finder.locate(evidence) for evidence in _evidence(row))
        except QuestionError as problem:
            problems.append(f"{os.fspath(path)}, line {line}: {problem}")
            continue
        key = line if isinstance(row.get("evidence"), list) else row["question"]
        earlier = questions[key].evidence if key in questions else ()
        questions[key] = Question(row["question"], earlier + spans)
    if problems or not questions:
        raise QuestionError("\n".join(problems) or f"{os.fspath(path)} holds no questions")
    return list(questions.values())


def _evidence(row: Row) -> list[Row]:
    given = row.get("evidence") or [{}]
    if isinstance(given, str) and given.startswith(('[{"', '["')):  # JSON in a spreadsheet's cell
        try:
            given = json.loads(given)
        except ValueError:
            pass
        except RecursionError:
            raise QuestionError("the evidence is nested too deeply") from None
    parts = given if isinstance(given, list) else [given]
    return [row | (named(part) if isinstance(part, dict) else {"quote": part}) for part in parts]


class _Finder:
    def __init__(self, documents: Mapping[str, str]) -> None:
        self._documents = documents
        self._folded = cache(lambda name: _fold(documents[name]))

    def locate(self, evidence: Row) -> Evidence:
        for key in ("doc", "start", "end"):
            if isinstance(evidence.get(key), list | dict):
                raise QuestionError(f"the evidence's {key!r} must be a single value")
        name = self._document(str(evidence["doc"])) if "doc" in evidence else None
        if name is not None and "start" in evidence and "end" in evidence:
            start, end = _offset(evidence["start"]), _offset(evidence["end"])
            if not start < end <= len(self._documents[name]):
                length = len(self._documents[name])
                raise QuestionError(
                    f"{start} to {end} is not a span of {name}, which has {length} characters"
                )
            return name, start, end
        quote = evidence.get("quote")
        if not isinstance(quote, str) or not quote.strip():
            raise QuestionError("the evidence needs a 'quote', or 'doc', 'start' and 'end'")
        return self._find(quote.strip(), name)

    def _document(self, given: str) -> str:
        path = given.replace("\\", "/").removeprefix("./")
        if path in self._documents:
            return path
        alike = [
            name for name in self._documents if f"/{name}".lower().endswith(f"/{path}".lower())
        ]
        if len(alike) != 1:
            raise QuestionError(f"{given!r} names {len(alike) or 'none'} of the documents")
        return alike[0]

    def _find(self, quote: str, only: str | None) -> Evidence:
        searches: tuple[Callable[[str, str], Iterator[Evidence]], ...] = (
            self._exact,
            self._as_typed,
        )
        shown = repr(quote if len(quote) <= 60 else quote[:57] + "...")
        for search in searches:
            spans = [
                span
                for name in ([only] if only else self._documents)
                for span in search(quote, name)
            ]
            if len(spans) == 1:
                return spans[0]
            if spans:
                places = ", ".join(self._place(span) for span in spans[:3])
                in_several = len({span[0] for span in spans}) > 1
                raise QuestionError(
                    f"the quotation {shown} is ambiguous: it occurs {len(spans)} times ({places}); "
                    "quote more of it" + (", or name its 'doc'" if in_several else "")
                )
        raise QuestionError(f"the quotation {shown} was not found in {only or 'any document'}")

    def _place(self, span: Evidence) -> str:
        return f"{span[0]}:{self._documents[span[0]].count(chr(10), 0, span[1]) + 1}"

    def _exact(self, quote: str, name: str) -> Iterator[Evidence]:
        return (
            (name, *found.span()) for found in re.finditer(re.escape(quote), self._documents[name])
        )

    def _as_typed(self, quote: str, name: str) -> Iterator[Evidence]:
        text, positions = self._folded(name)
        wanted = _fold(quote)[0]
        for found in re.finditer(re.escape(wanted), text) if wanted else ():
            yield name, positions[found.start()], positions[found.end() - 1] + 1


def _offset(value: Any) -> int:
    if not re.fullmatch(r"\d{1,15}(?:[.,]0{1,2})?", str(value)):
        raise QuestionError(f"the offset {value!r} is not a plain whole number")
    return int(re.split("[.,]", str(value))[0])


def _fold(text: str) -> tuple[str, list[int]]:
    """The text without what typing changes, and the position that each character came from."""
    parts = list(map(_fold_character, _UNSEEN.sub(lambda found: " " * len(found[0]), text)))
    return "".join(parts), [position for position, part in enumerate(parts) for _ in part]


@cache
def _fold_character(character: str) -> str:
    return "".join(unicodedata.normalize("NFKD", character).casefold().translate(_TYPED).split())
