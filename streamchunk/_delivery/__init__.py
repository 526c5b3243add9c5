"""Pieces in and chunks out: `push` and `finish`, sources, and the event loop."""
