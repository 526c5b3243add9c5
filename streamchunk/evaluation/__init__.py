"""Measure how much evidence each way of chunking retrieves. Needs the `eval` extra."""

from ._evaluate import Result, evaluate
from ._questions import Question, QuestionError, read_questions

__all__ = ["Question", "QuestionError", "Result", "evaluate", "read_questions"]
