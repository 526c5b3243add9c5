"""Text to blocks: the scanner, front matter, the heading path and inline text."""
