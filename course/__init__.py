"""What the lab asks of a student. The page and the grader judge with these same rules."""

from fooled.core.challenges import Answer, Challenge, challenge, require
from fooled.course.loading import Course, load_course
from fooled.course.outline import Outline

__all__ = ["Answer", "Challenge", "Course", "Outline", "challenge", "load_course", "require"]
