"""Grading a class: collect the files, judge their evidence, add the marks, and report."""
