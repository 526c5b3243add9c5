"""Real Markdown to tidy Markdown. `cleaner.py` runs the rules, and each family has a file."""
