"""`streamchunk stats`."""

from __future__ import annotations

import argparse
import json
from contextlib import closing
from functools import partial
from typing import Any

from .. import Chunk
from ._advice import Advisor, Inspected, inspect
from ._config import chunkers, describe
from ._guard import Outputs
from ._inputs import find_documents
from ._jobs import Run
from ._output import show
from ._repairs import Repairs
from ._skipped import describe_skipped, skipped_as_json
from ._summary import Measured, Summary, measure
from ._terminal import counted, inert, inert_line, report

_BAR = 40


def run(arguments: argparse.Namespace) -> int:
    (chunker,) = chunkers(arguments, most=1)
    outputs = Outputs(arguments, [chunker])
    documents, skipped = find_documents(arguments.paths, arguments, outputs)
    repairs, config = Repairs(), chunker.to_config()
    results = Run(arguments, chunker, documents, partial(_look_at, arguments.fits), repairs=repairs)
    summary, advisor = Summary(chunker), Advisor(chunker, arguments.fits)
    with closing(iter(results)) as batches:
        for chunks in batches:
            for measured, inspected in chunks:
                summary.add(measured)
                if measured.starts_document:
                    advisor.start_document()
                if inspected:
                    advisor.add(inspected)
    advice = repairs.bundle_advice + advisor.advise() + repairs.advise(config)
    figures = {
        "files": len(documents) - results.failed_files,
        "failed": len(results.failures),
        "skipped": skipped_as_json(skipped),
        "unit": chunker.unit,
        **summary.to_dict(),
        "config": config,
        "advice": [each._asdict() for each in advice],
    }
    if results.bundled or results.skipped:
        figures["bundle"] = {"documents": results.bundled, "skipped": results.skipped}
    if config.get("repair") or repairs.has_dropped:
        figures["dropped"] = repairs.to_dict()
    show(
        json.dumps(figures, indent=2)
        if arguments.json
        else inert(_table(describe(chunker), figures))
    )
    if skipped and not arguments.json:
        report(describe_skipped(skipped))
    return 1 if results.failures else 0


def _look_at(fits: tuple[str, int] | None, chunk: Chunk) -> tuple[Measured, Inspected | None]:
    return measure(chunk), None if chunk.kind == "parent" else inspect(chunk, fits)


def _table(setting: str, figures: dict[str, Any]) -> str:
    size, characters = figures["size"], figures["characters"]
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in figures["kinds"].items())
    spread = "  ".join(f"{name} {value:,}" for name, value in size.items() if name != "total")
    chunks = f"{figures['chunks']:,} from {counted(figures['files'], 'file')}"
    lines = [
        f"setting   {setting}",
        f"chunks    {chunks} ({kinds})" if kinds else f"chunks    {chunks}",
        f"total     {size['total']:,} {figures['unit']}; {characters['text']:,} characters of text",
        f"size      {spread}",
    ]
    for label, key in (("overlap", "overlap"), ("prefixes", "prefix")):
        share = characters[key] / max(1, characters["text"])
        lines.append(f"{label:<9} {characters[key]:,} characters ({share:.1%})")
    if bundle := figures.get("bundle"):
        lines.append(
            f"bundle    {counted(bundle['documents'], 'document')}; {bundle['skipped']:,} skipped"
        )
    if dropped := figures.get("dropped"):
        lines += [
            f"dropped   {counted(n, 'line')} of {kind}" for kind, n in dropped["kinds"].items()
        ]
        lines += [
            f"{each['count']:>9,} x {inert_line(each['line'])}" for each in dropped["commonest"]
        ]
    lines.append("")
    tallest = max((each["chunks"] for each in figures["histogram"]), default=0)
    for each in figures["histogram"]:
        bar = "#" * -(-each["chunks"] * _BAR // tallest)
        lines.append(f"{each['from']:>6}-{each['to']:<6} {each['chunks']:>7,} {bar}".rstrip())
    for each in figures["advice"]:
        place = inert_line(f"{each['file']}:{each['line']}")
        lines += ["", f"{each['problem']}.", f"  worst   {place}", f"  try     {each['option']}"]
    return "\n".join(lines)
