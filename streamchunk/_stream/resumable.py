"""A stream that can be saved. Checkpoints, peeks and copies all go through `save` and `resume`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._chunk import Origin
from .._errors import DecodeError, StateError
from .._settings.adaptive import Adaptive
from .._settings.plan import Plan
from .._settings.titles import Title
from . import checkpoints
from .checkpoints import Saved
from .engine import Engine
from .recorder import Recorder

NOT_RESUMABLE = "this stream cannot be saved or peeked at; make it with resumable=True"


class Resumable:
    def __init__(self, plan: Plan | Adaptive, config: dict[str, Any], saved: Saved) -> None:
        self.plan, self.config = plan, config
        self._start = saved._replace(restart=None, text="", decoder=None, out=())
        self.recorder = Recorder(saved.restart, list(saved.out))
        origin = Origin(saved.doc_id, config["strategy"], saved.metadata)
        try:
            self.engine = Engine(
                plan, origin, saved.encoding, Title(saved.title), self.recorder, saved.restart
            )
            self.engine.resume(saved.text, saved.decoder, saved.is_finished)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise checkpoints.damaged(f"{type(error).__name__}: {error}") from None

    def save(
        self,
        pieces_taken: int,
        undelivered: int = 0,
        rest: Sequence[str | bytes] = (),
        is_finished: bool = False,
    ) -> Saved:
        """`rest` was taken and has not reached the engine; `undelivered` chunks are not out."""
        engine = self.engine
        if isinstance(engine.error, DecodeError):
            raise engine.error
        decoder = engine.decoder_state(b"".join(each for each in rest if isinstance(each, bytes)))
        unread = engine.deferred + "".join(each for each in rest if isinstance(each, str))
        more = len(unread) + len(decoder.undecoded if decoder else b"")
        restart, text, out = self.recorder.snapshot(undelivered, more)
        return self._start._replace(
            pieces_taken=pieces_taken,
            is_finished=is_finished or engine.is_finished,
            restart=restart,
            text=text + unread,
            decoder=decoder,
            out=tuple(out),
        )

    def finishing(self, saved: Saved) -> Engine:
        """One that only needs to finish."""
        engine = Resumable(self.plan, self.config, saved).engine
        if not saved.is_finished:
            engine.cut_short()
        return engine


def required(resumable: Resumable | None) -> Resumable:
    if resumable is None:
        raise StateError(NOT_RESUMABLE)
    return resumable
