"""Where the topic changes: sentences, their vectors, and a score for each gap between two."""
