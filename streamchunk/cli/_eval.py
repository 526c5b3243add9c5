"""`streamchunk eval`."""

from __future__ import annotations

import argparse
import json
from itertools import product
from typing import Any

from .. import Chunker
from .._documents.folders import STDIN
from ..convert._formats import format_of
from ..evaluation import QuestionError, Result, evaluate, read_questions
from ._arguments import chunker_flags
from ._config import build, describe, read_config
from ._doubts import warn_of_doubts
from ._guard import Outputs
from ._inputs import READ_ERRORS, explain, find_documents, read_text
from ._output import open_output, show
from ._skipped import describe_skipped
from ._terminal import counted, inert_line, progress_bar, report, reporting_warnings

_COMPARABLE = ("strategy", "size", "overlap", "markup")
_DEFAULT_STRATEGIES = ["window", "hybrid", "sentence"]
_DEFAULT_SIZES = {"words": [100, 200, 400], "chars": [600, 1200, 2400]}
_DEFAULT_TOKENS = [128, 256, 512]
_MEASURES = {
    "recall": "recall",
    "hit_rate": "hit@5",
    "mrr": "MRR",
    "ndcg": "nDCG",
    "precision": "precision",
    "no_hit": "no hit",
}


def run(arguments: argparse.Namespace) -> int:
    settings = _settings(arguments)
    outputs = Outputs(arguments, settings.values())
    outputs.protect(arguments.questions)
    texts = {}
    sources: dict[str, str] = {}  # by doc_id
    failed: set[str] = set()

    def name_failure(doc_id: str, error: Exception) -> None:
        if doc_id not in failed:  # it may fail under each setting
            report(f"{sources[doc_id]}: {explain(error)}")
        failed.add(doc_id)

    found, skipped = find_documents([arguments.docs], arguments, outputs)
    if skipped:
        report(describe_skipped(skipped))
    for document in found:
        sources[document.doc_id] = document.source
        try:
            texts[document] = read_text(document, arguments.encoding)
        except READ_ERRORS as error:
            name_failure(document.doc_id, error)
    if not texts:
        return 1
    warn_of_doubts(texts, list(settings.values()))
    documents = {document.doc_id: text for document, text in texts.items()}
    try:
        questions = read_questions(arguments.questions, documents)
    except QuestionError as error:
        for problem in str(error).split("\n"):
            report(problem)
        return 1

    has_tokens = any(chunker.unit == "tokens" for chunker in settings.values())
    unit = arguments.budget_unit or ("tokens" if has_tokens else "approx-tokens")
    options = {
        name: getattr(arguments, name)
        for name in ("budget", "retriever", "model", "rerank", "language")
    }
    steps = len(settings) * len(questions)
    with reporting_warnings(), progress_bar(True, total=steps, unit="question") as bar:
        step = None if bar is None else bar.update
        results = evaluate(
            documents,
            questions,
            settings,
            budget_unit=unit,
            cache=arguments.cache,
            query_prefix=arguments.query_prefix,
            passage_prefix=arguments.passage_prefix,
            title_from=False if arguments.docs == STDIN else arguments.title_from,
            progress=step,
            on_error=name_failure,
            converted={each.doc_id for each in texts if format_of(each.path)},
            **options,
        )

    best = settings[results[0].name].to_config()
    if arguments.json:
        rows = [_row(result) | {"config": settings[result.name].to_config()} for result in results]
        facts = {"questions": len(questions), "documents": len(documents), "budget_unit": unit}
        show(json.dumps({**facts, **options, "results": rows, "best": best}, indent=2))
    else:
        show(
            f"{counted(len(questions), 'question')} on {counted(len(documents), 'document')}; "
            f"{arguments.retriever}{', reranked' if arguments.rerank else ''}; "
            f"a budget of {arguments.budget:,} {unit}\n\n{_table(results)}\n\n"
            f"The best setting, for --config:\n{json.dumps(best)}"
        )
    if arguments.save_best:
        with open_output(arguments.save_best) as output:
            output.write(json.dumps(best, indent=2).encode() + b"\n")
    return 1 if failed else 0


def _settings(arguments: argparse.Namespace) -> dict[str, Chunker]:
    """Every config with every combination of the values that the flags list."""
    flags = chunker_flags(arguments)
    grid = {name: flags.pop(name) for name in _COMPARABLE if name in flags}
    configs = [(path, read_config(path)) for path in arguments.config] or [("", {})]
    if not arguments.config and "strategy" not in grid:
        unit = flags.get("unit", "tokens" if "tokenizer" in flags else "words")
        grid = {
            "strategy": _DEFAULT_STRATEGIES,
            "size": _DEFAULT_SIZES.get(unit, _DEFAULT_TOKENS),
        } | grid
    cases = [
        (config, flags | dict(zip(grid, values, strict=True)), path)
        for path, config in configs
        for values in product(*grid.values())
    ]
    others = [
        own for config, own, _ in cases if str((config | own).get("strategy")).lower() != "semantic"
    ]
    for own in others if len(others) < len(cases) else ():
        own.pop("embed", None)  # so that `semantic` can be compared with them
    chunkers = [build(*case) for case in cases]
    if len(units := {str(chunker.unit) for chunker in chunkers}) > 1 and "size" in grid:
        report(f"warning: --size means {' or '.join(sorted(units))}, by strategy; give --unit")
    chunkers[0].incremental(encoding=arguments.encoding)
    return {describe(chunker): chunker for chunker in chunkers}


def _row(result: Result) -> dict[str, Any]:
    return {
        name: getattr(result, name)
        for name in ("name", "chunks", *_MEASURES, "interval", "within_noise", "truncated")
    }


def _table(results: list[Result]) -> str:
    rows = [["setting", "chunks", *_MEASURES.values(), "against the best"]]
    for result in results:
        low, high = (100 * bound for bound in result.interval)
        against = f"{low:+.1f} to {high:+.1f}  {'noise' if result.within_noise else 'worse'}"
        verdict = "best" if result is results[0] else against
        shares = [f"{100 * getattr(result, name):.1f}" for name in _MEASURES]
        rows.append([inert_line(result.name), f"{result.chunks:,}", *shares, verdict])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    legend = "Recall is the percentage of the evidence found within the budget; intervals are 95%."
    return "\n".join([*lines, "", legend])
