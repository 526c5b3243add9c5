"""What all stages share: decoding, the buffer, the way back to the source, and words."""
