"""Stage 4: pieces in and chunks out. `pipeline.py` wires the stages, and `engine.py` drives it."""
