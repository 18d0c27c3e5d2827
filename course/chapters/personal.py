"""The names that the present page imports."""

from fooled.course import CHALLENGES
from fooled.course.chapters.hand_in import NETWORK, personal_digit  # noqa: F401

personal = CHALLENGES["hand-in/personal"]
