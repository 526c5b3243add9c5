"""What came of a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._errors import StreamchunkError, describe


@dataclass
class Report:
    documents: int = 0  # that are now in step
    embedded: int = 0  # texts
    saved: int = 0  # rows, of those documents
    removed: int = 0  # old rows
    failed: dict[str, Exception] = field(default_factory=dict)  # by doc_id


class IngestError(StreamchunkError):
    """Some documents failed, and the others are done. `report.failed` has each error."""

    def __init__(self, report: Report) -> None:
        doc_id, error = next(iter(report.failed.items()))
        more = f", and {len(report.failed) - 1:,} more did" if len(report.failed) > 1 else ""
        super().__init__(f"{describe(doc_id)} failed with {describe(error)}{more}")
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,)
