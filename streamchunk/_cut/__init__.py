"""Sections to chunks: a window or the packer, then merging, children and building."""
