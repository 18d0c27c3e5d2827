"""Grading a class: collect the files, judge their evidence, and report. Needs no PyTorch."""

from fooled.course.grading.collecting import collect
from fooled.course.grading.marking import Grade, check_chapters, grade
from fooled.course.grading.report import full_report, short_report

__all__ = ["Grade", "check_chapters", "collect", "full_report", "grade", "short_report"]
