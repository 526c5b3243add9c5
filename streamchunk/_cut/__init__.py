"""Stage 3: sections to chunks, by a window or the packer, then merging, children and building."""
