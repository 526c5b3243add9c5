"""Bytes to text: decoding, line ends, omitted spans, words and source positions."""
