"""Grades as rows: a few columns for the terminal, and all of them for a spreadsheet."""

from collections.abc import Sequence

from fooled.course.chapters.hand_in import plain_name
from fooled.course.grading.marking import Grade
from fooled.course.handin import Status
from fooled.course.outline import Outline

Table = tuple[list[str], list[list[object]]]

# Numbers, so that a spreadsheet can weigh and add them.
MARKS = {Status.MET: 1, Status.NOT_MET: 0, Status.OTHER_NETWORKS: "other networks"}


def short_report(grades: Sequence[Grade], chapters: Sequence[Outline]) -> Table:
    total = len(_keys(chapters))
    rows: list[list[object]] = []
    for grade in _in_order(grades):
        met = None if grade.judgements is None else f"{grade.count(Status.MET)} of {total}"
        # One wide column reads better in a terminal than two narrow ones.
        details = f"{grade.file}: {' '.join(grade.notes)}" if grade.notes else grade.file
        rows.append([grade.name, met, grade.status, details])
    return ["Name", "Met", "Status", "File and notes"], rows


def full_report(grades: Sequence[Grade], chapters: Sequence[Outline]) -> Table:
    keys, asking = _keys(chapters), [chapter for chapter in chapters if chapter.question]
    marks = ["Met", "Not judged", "Out of", "Explained", *keys]
    marks += [f"Explanation: {chapter.title}" for chapter in asking]
    rows: list[list[object]] = []
    for grade in _in_order(grades):
        cells: list[object] = [None] * len(marks)
        if (judged := grade.judgements) is not None:
            texts = [grade.explanations.get(chapter.key, "").strip() for chapter in asking]
            cells = [grade.count(Status.MET), grade.count(Status.OTHER_NETWORKS), len(keys)]
            cells += [sum(map(bool, texts))]
            cells += [MARKS[judged[key].status] if key in judged else 0 for key in keys]
            cells += texts
        rows.append([grade.name, grade.file, grade.status, " ".join(grade.notes), *cells])
    return ["Name", "File", "Status", "Notes", *marks], rows


def _keys(chapters: Sequence[Outline]) -> list[str]:
    return [challenge.key for chapter in chapters for challenge in chapter.challenges]


def _in_order(grades: Sequence[Grade]) -> list[Grade]:
    """By name, and then the files that have none."""
    return sorted(grades, key=lambda grade: (not grade.name, plain_name(grade.name), grade.file))
