"""A worked answer to every challenge, found by searching the current cache. Needs no PyTorch."""

from fooled.course.answers.search import STUDENT, answers_to, find_answers
from fooled.course.answers.wording import link, reasoning, settings_in_words

__all__ = ["STUDENT", "answers_to", "find_answers", "link", "reasoning", "settings_in_words"]
