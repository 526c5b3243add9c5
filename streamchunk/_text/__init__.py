"""Bytes to text: decoding, rewriting with a way back to the source, the buffer, and words."""
