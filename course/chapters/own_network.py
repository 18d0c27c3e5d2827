"""This chapter asks nothing, because a grader does not have the student's network."""

TITLE = "Your network"
QUESTION = ""
