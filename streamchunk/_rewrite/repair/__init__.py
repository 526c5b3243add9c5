"""Undoes what putting a text on pages did to it, line by line, ahead of the cleaner."""
