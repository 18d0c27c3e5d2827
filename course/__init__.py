"""What the lab asks of a student. The page and the grader judge with these same rules."""

from fooled.core.challenges import Answer, Challenge, challenge, require
from fooled.course.loading import Course, load_course
from fooled.course.outline import Outline

__all__ = ["Answer", "Challenge", "Course", "Outline", "challenge", "load_course", "require"]

# The names that the present page imports.
CHALLENGES = load_course().challenges
CHAPTER_TITLES = {key: c.title for key, c in load_course().chapters.items() if c.challenges}


def challenges_of(chapter: str) -> list[Challenge]:
    return [one for one in CHALLENGES.values() if one.chapter == chapter]
