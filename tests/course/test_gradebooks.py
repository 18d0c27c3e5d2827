import pytest
from support.classes import as_csv, canvas_rows, from_csv, moodle_rows

from fooled.course.gradebooks import Result, read_roster

NAMES = {101: "Müller, Zoë", 102: "O'Neil; Bo", 103: "Cy"}
HALF = Result(5, 10, "Met: <b> & all.\nWell done.")
ALL = dict.fromkeys(map(str, NAMES), HALF)
PLAIN = [["Name", "ID"], *([name, str(id)] for id, name in NAMES.items())]
SYSTEMS = {"canvas": canvas_rows(NAMES), "moodle": moodle_rows(NAMES), "plain": PLAIN}


@pytest.fixture
def roster(tmp_path):
    def read(rows, *form):
        content = rows if isinstance(rows, bytes) else as_csv(rows, *form)
        (tmp_path / "roster.csv").write_bytes(content)
        return read_roster(tmp_path / "roster.csv")

    return read


def without(rows, *titles):
    return [[c for t, c in zip(rows[0], row, strict=True) if t not in titles] for row in rows]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "form", [(",", "utf-8"), (";", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")], ids=str
)
def test_a_roster_reads_the_same_however_it_was_saved(roster, system, form):
    rows = [["Class list"], [], *SYSTEMS[system], ["", ""], []]
    found = roster(rows, *form).students
    assert {int(id): student.name for id, student in found.items()} == NAMES


def test_canvas_gets_one_column_and_keeps_excused_and_missing_students_cells(roster):
    read = roster(canvas_rows(NAMES, {102: "EX", 103: "3.00"}))
    content = read.import_file({"101": HALF, "102": HALF}, "fooled")
    assert content.startswith(b"Student,ID,SIS User ID,SIS Login ID,Section,Fooled (4417)\r\n")
    marks = [row[-1] for row in from_csv(content)[1:]]
    assert marks == ["Manual Posting", "20.00", "10.00", "EX", "3.00", ""]


def test_canvas_with_two_name_columns_semicolons_and_decimal_commas(roster):
    header = ["LastName", "FirstName", "ID", "Integration ID", "Section", "Notes", "Lab 3 (7)"]
    rows = [header, ["    Points Possible", *[""] * 5, "1.012,50"]]
    read = roster([*rows, ["Ng", "Bo", "101", "x", "A", "quiet", ""]], ";")
    assert from_csv(read.import_file(ALL, None), ";")[2] == ["Ng", "Bo", "101", "x", "A", "506,25"]


@pytest.mark.parametrize("wanted", ["Fooled", "4417", " fooled (4417)"])
def test_an_assignment_goes_by_its_title_or_id(roster, wanted):
    assert from_csv(roster(SYSTEMS["canvas"]).import_file(ALL, wanted))[0][-1] == "Fooled (4417)"


@pytest.mark.parametrize(
    ("rows", "wanted", "cause"),
    [
        (SYSTEMS["canvas"], None, r"has: 'Quiz 1 \(4410\)', 'Fooled \(4417\)'\."),
        (SYSTEMS["canvas"], "Foo", "Choose the column"),
        (SYSTEMS["canvas"], "Current Score", "Choose the column"),
        (without(SYSTEMS["canvas"], "Fooled (4417)"), None, "has marks already"),
        ([SYSTEMS["canvas"][0], *SYSTEMS["canvas"][3:]], "Fooled", "no Points Possible"),
        (without(SYSTEMS["moodle"], "Maximum Grade"), None, "not on a scale"),
        (PLAIN, "id", "holds names or ids"),
    ],
)
def test_no_other_mark_can_be_overwritten(roster, rows, wanted, cause):
    with pytest.raises(ValueError, match=cause):
        roster(rows).import_file(ALL, wanted)


def test_moodle_gets_its_own_file_back_with_grades_and_escaped_feedback(roster):
    rows = moodle_rows(NAMES, {103: "3.00"})
    rows[2][6] = "No"
    found = from_csv(roster(rows, ";").import_file({"101": HALF, "102": HALF}, None))
    rows[1][4], rows[1][9] = "10.00", "<p>Met: &lt;b&gt; &amp; all.<br>Well done.</p>"
    assert found == rows


def test_moodle_with_its_columns_in_another_order(roster):
    expected = from_csv(roster(SYSTEMS["moodle"]).import_file(ALL, None))
    found = from_csv(roster([row[::-1] for row in SYSTEMS["moodle"]]).import_file(ALL, None))
    assert found == [row[::-1] for row in expected]


def test_an_id_that_became_a_float_still_matches(roster):
    assert roster([["Name", "ID"], ["Bo", "101.0"]]).owner(["101.json"]).name == "Bo"


def test_moodle_in_another_language(roster):
    header = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Kommentar"
    rows = [header.split(",")]
    rows += [[f"Teilnehmer/in{id}", "Bo", "", "", "12,50", "Ja", "-", "-", ""] for id in NAMES]
    found = from_csv(roster(rows).import_file({"102": Result(1, 2, "Gut.")}, None))
    rows[2][3], rows[2][8] = "6,25", "<p>Gut.</p>"
    assert found == rows


def test_moodle_with_anonymous_marking(roster):
    read = roster(without(moodle_rows(NAMES, late=[102]), "Full name", "Email address"))
    assert read.owner(["Participant_102_assignsubmission_file_"]) == (
        "102",
        "Participant 102",
        True,
    )


@pytest.mark.parametrize(("points", "mark"), [(-1, "0.00"), (1, "6.67"), (4, "20.00")])
def test_a_mark_stays_within_the_assignments_points(points, mark):
    assert Result(points, 3, "").scaled_to("20.00") == mark


def test_a_plain_table_gains_a_column(roster):
    rows = [["Surname", "First name", "Student number", "Quiz"], ["Ng", "Bo", "007", "4"]]
    read = roster(rows)
    assert read.students["007"].name == "Bo Ng"
    assert from_csv(read.import_file({"007": HALF}, None)) == [
        [*rows[0], "Fooled"],
        [*rows[1], "5"],
    ]


@pytest.mark.parametrize(
    ("system", "path", "expected"),
    [
        ("canvas", "bo_102_103_fooled-Cy-1.json", ("102", False)),
        ("canvas", "李雷_LATE_102_7_work.zip/cy_103_8_work.json", ("102", True)),
        ("canvas", "bo_102_text.html", ("102", False)),
        ("canvas", "dropped_999_7_work.zip/cy_103_8_work.json", None),
        ("canvas", "anon_Ab3dE_555_work_102_7_mine.json", None),
        ("canvas", "by email/103/fooled-Bo.json", ("103", False)),
        ("canvas", "fooled-Cy.json", None),
        ("moodle", "Bo_102_assignsubmission_file_/x_103_assignsubmission_file", ("102", False)),
        ("moodle", "Bo_102_assignsubmission_file_fooled-Cy.json", ("102", False)),
        ("moodle", "103.json", ("103", False)),
        ("plain", "Lab 3_102_attempt_2027-01-04_work.json", ("102", False)),
        ("plain", "bo_LATE_102_103_work.json", ("102", True)),
        ("plain", "CS 101/102_work.json", None),
        ("plain", "fooled-102.json", None),
    ],
)
def test_a_file_belongs_to_the_id_in_its_path(roster, system, path, expected):
    student = roster(SYSTEMS[system]).owner(path.split("/"))
    assert (student and (student.id, student.late)) == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (b"", "not text|neither"),
        (b"PK\x03\x04\x14\x00\x81\x8d\x00", "CSV"),
        ([["Name", "Mark"], ["Bo", "1"]], "headings Name and ID"),
        (PLAIN[:1], "no students"),
        ([*PLAIN, ["Di", ""]], "'Di' has no id"),
        ([*PLAIN, ["Di", "101"]], "Two students have the id 101"),
        ([*PLAIN, ["Ng", "Di", "104"]], "'Ng' has too many cells"),
        ([[*row, "Group"] for row in SYSTEMS["moodle"]], "group submissions"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(roster, rows, cause):
    with pytest.raises(ValueError, match=cause):
        roster(rows)
