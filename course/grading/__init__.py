"""Grading a class: collect the files, judge their evidence, and report. Needs no PyTorch."""

from fooled.course.grading.marking import Grade, collect_hand_ins, counted_chapters, grade
from fooled.course.grading.report import full_report, short_report

__all__ = ["Grade", "collect_hand_ins", "counted_chapters", "full_report", "grade", "short_report"]
