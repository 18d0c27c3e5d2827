"""Grades as tables: a few columns for the terminal, and all of them for a spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fooled.course.grading.feedback import feedback
from fooled.course.grading.grades import Grade, Homework, Mark
from fooled.course.grading.marks import CHANGED, DISAGREED
from fooled.course.handin import Status

Table = tuple[list[str], list[list[object]]]

# Numbers, so that a spreadsheet can weigh and add them.
MARKS = {Status.MET: 1, Status.NOT_MET: 0, Status.OTHER_NETWORKS: "other networks"}


def short_report(grades: Sequence[Grade], homework: Homework) -> Table:
    rows: list[list[object]] = []
    for grade in grades:
        met = f"{grade.count(Status.MET)} of {len(homework.keys)}"
        points = f"{grade.points(homework.course):g}" if grade.counts else None
        # One wide column reads better in a terminal than two narrow ones.
        details = ": ".join(filter(None, [grade.file, " ".join(grade.notes)]))
        judged = grade.judgements is not None
        rows.append([grade.called, met if judged else None, points, grade.status, details])
    return ["Name", "Met", "Points", "Status", "File and notes"], rows


def full_report(grades: Sequence[Grade], homework: Homework) -> Table:
    """The CSV's columns. New ones go last, since spreadsheets refer to these by place."""
    about = ["Name", "File", "Status", "Notes", "Met", "Not judged", "Out of", "Explained"]
    texts = [f"Explanation: {chapter.title}" for chapter in homework.questions]
    header = [
        *about,
        *homework.keys,
        *texts,
        "Points",
        "Points possible",
        "ID",
        "Late",
        "Typed name",
    ]
    return _table(header, grades, homework)


def totals(grades: Sequence[Grade], homework: Homework) -> Table:
    header = ["Name", "ID", "Total", "Total possible", "Met", "Status", "Late", "File", "Notes"]
    return _table([*header, "Feedback"], grades, homework)


def difficulties(grades: Sequence[Grade], homework: Homework) -> Table:
    """The challenges, hardest first."""
    counted = [grade for grade in grades if grade.counts]
    met = Counter(key for grade in counted for key in grade.keys(Status.MET))
    rows: list[list[object]] = [
        [homework.course.challenges[key].title, key, met[key], len(counted)]
        for key in sorted(homework.keys, key=met.__getitem__)
    ]
    return ["Challenge", "Challenge's key", "Met by", "Of"], rows


def remarks(grades: Sequence[Grade], homework: Homework) -> Iterator[str]:
    """A line for each kind of thing that the marker should look at."""
    counted, worth = [one for one in grades if one.counts], homework.course.worth
    if hard := [row for row in difficulties(grades, homework)[1][:3] if row[2] != row[3]]:
        yield "Hardest: " + ", ".join(f"{title} (met by {n} of {of})" for title, _, n, of in hard)
    keys = [chapter.key for chapter in homework.questions]
    marks = [(one, key, one.marks.get(key, Mark())) for one in counted for key in keys]
    if unmarked := sum(
        bool(mark.points is None and worth(key) and one.explanations.get(key, "").strip())
        for one, key, mark in marks
    ):
        yield f"Explanations with no points yet: {unmarked:,}. Type them in, and give --marks."
    lists = {
        "Answer changed since it was marked": [g for g, _, m in marks if CHANGED in m.note],
        "Marked differently in two workbooks": [g for g, _, m in marks if DISAGREED in m.note],
        "Given more points than the question has": [
            one for one, key, mark in marks if (mark.points or 0) > worth(key)
        ],
        "Made in another course or on other networks, so left out of any gradebook": [
            one for one in counted if one.held_back
        ],
    }
    for title, found in lists.items():
        if found:
            yield f"{title}: {'; '.join(dict.fromkeys(one.called for one in found))}"


def _table(header: list[str], grades: Sequence[Grade], homework: Homework) -> Table:
    cells = (_cells(grade, homework, "Feedback" in header) for grade in grades)
    return header, [[row.get(title) for title in header] for row in cells]


def _cells(grade: Grade, homework: Homework, with_feedback: bool) -> dict[str, object]:
    cells: dict[str, object] = {"Name": grade.called, "Typed name": grade.name, "File": grade.file}
    cells |= {"Status": grade.status, "Notes": " ".join(grade.notes)}
    if grade.student:
        cells |= {"ID": grade.student.id, "Late": "late" if grade.student.late else None}
    if (judged := grade.judgements) is not None:
        texts = {
            f"Explanation: {chapter.title}": grade.explanations.get(chapter.key, "").strip()
            for chapter in homework.questions
        }
        cells |= {key: MARKS[judged[key].status] if key in judged else 0 for key in homework.keys}
        cells |= {"Met": grade.count(Status.MET), "Not judged": grade.count(Status.OTHER_NETWORKS)}
        cells |= {
            "Out of": len(homework.keys),
            "Explained": sum(map(bool, texts.values())),
            **texts,
        }
    if grade.counts:
        cells["Points"] = cells["Total"] = grade.points(homework.course)
        cells["Points possible"] = cells["Total possible"] = homework.total
        cells["Feedback"] = with_feedback and feedback(grade, homework)
    return cells
