"""`streamchunk mcp`: a folder's index as an agent's tools.

`start_up` does what comes before the handshake, and `server` speaks the protocol. The answers of
`searching`, `reading` and `listing` are plain text from an open index, within what `limits` allows.
"""

from __future__ import annotations

import argparse
import os

from .instructions import instructions
from .server import make_server
from .start_up import checked_contents

_STANDARD_OUTPUT = 1


def run(arguments: argparse.Namespace) -> int:
    server = make_server(arguments, instructions(checked_contents(arguments)))
    try:
        server.run()
    finally:
        # While it runs, the server diverts the descriptor. What a library printed meanwhile may
        # still wait in a buffer, and would reach the client on the way out.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
    return 0
