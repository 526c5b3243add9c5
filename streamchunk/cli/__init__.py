"""The `streamchunk` command. Only `main` is public; each subcommand is a module with `run`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module

from .. import StreamchunkError
from ._arguments import build_parser
from ._streams import flush_errors
from ._terminal import ConfigError, as_flags, report

__all__ = ["main"]

_INTERRUPTED, _BROKEN_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> None:
    """Exits with 0, with 1 if any file failed, or with 2 for wrong usage."""
    try:
        arguments = build_parser().parse_args(argv)
        status = import_module(f"._{arguments.command}", __name__).run(arguments)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = _BROKEN_PIPE
    except StreamchunkError as error:
        report(str(error) if isinstance(error, ConfigError) else as_flags(str(error)))
        status = 2
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        status = 1
    finally:
        flush_errors()
    sys.exit(status)
