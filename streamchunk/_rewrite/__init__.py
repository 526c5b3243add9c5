"""Stage 1: text to tidy Markdown, with the way back to the source. `chain.py` has the order."""
