"""Embedders and rerankers, for `semantic`, search, evaluation and ingestion."""
