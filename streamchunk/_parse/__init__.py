"""Stage 2: text to blocks and headings. `scanner.py` reads the lines."""
