"""Adapters for other libraries. Each needs its extra, and is imported by its own name."""
