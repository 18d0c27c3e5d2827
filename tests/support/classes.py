"""Rosters and downloads in the forms that Canvas and Moodle give them."""

import csv
import io

MOODLE_HEADER = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
MOODLE_HEADER += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
MOODLE_HEADER += ["Feedback comments"]
CANVAS_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
CANVAS_HEADER += ["Quiz 1 (4410)", "Fooled (4417)", "Current Score"]


def as_csv(rows, delimiter=",", encoding="utf-8-sig"):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def from_csv(content, delimiter=","):
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


def canvas_rows(names, marks=()):
    """`names` and the `marks` that they already have go by id."""
    students = (
        [name, str(id), f"s{id}", f"u{id}", "A", "8.00", dict(marks).get(id, ""), "80.00"]
        for id, name in names.items()
    )
    return [
        CANVAS_HEADER,
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "10.00", "20.00", "(read only)"],
        *students,
        ["Student, Test", "9999", "", "d41d8cd9", "A", "", "", ""],
    ]


def canvas_file(name, id, file, late=False):
    squeezed = "".join(filter(str.isalnum, name.lower()))
    return f"{squeezed}_{'LATE_' * late}{id}_55{id}_{file}"


def moodle_rows(names, marks=(), late=()):
    rows, date = [MOODLE_HEADER], "Monday, 4 January 2027, 9:15 AM"
    for id, name in names.items():
        status = "Submitted for grading" + " - 2 hours 5 mins late" * (id in late)
        person = f"Participant {id}", name, f"u{id}@example.org"
        rows.append([*person, status, dict(marks).get(id, ""), "20.00", "Yes", date, "-", ""])
    return rows


def moodle_file(name, id, file, late=False):
    return f"{name}_{id}_assignsubmission_file/{file}"
