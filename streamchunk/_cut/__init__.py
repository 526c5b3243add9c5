"""Blocks to cuts: the sliding window, the packer and the boundaries that they cut at."""
