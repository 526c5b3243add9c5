"""Stage 3: sections to chunks, by a window or the packer, and the stages behind them."""
