import io
import os
import random
import tarfile
import tracemalloc
import unicodedata
import zipfile
from functools import partial

import pytest
from support.handins import ADA, CHALLENGES, hand_in, mutated, zipped

from fooled.artifacts.material import load_material
from fooled.course import load_course
from fooled.course.chapters.hand_in import personal_digit
from fooled.course.grading import collecting
from fooled.course.grading.judging import collect_hand_ins, grade, set_homework
from fooled.course.handin import Status

COURSE = load_course()
collect = partial(collect_hand_ins, course=COURSE)
LESSON = ["lesson/flip", "lesson/direction"]


@pytest.fixture
def graded(tmp_path):
    """Grades a zip of these members, and gives the rows by the member's name."""

    def run(members):
        path = tmp_path / "class.zip"
        path.write_bytes(members if isinstance(members, bytes) else zipped(members))
        return {row.file: row for row in grade(collect([path]), set_homework(COURSE))}

    return run


def statuses(rows):
    return [row.status for row in rows.values()]


def test_zips_as_course_systems_hand_them_out(graded):
    rows = graded(
        {
            "Ada_1_assignsubmission_file/": "",
            "Ada_1_assignsubmission_file/fooled-Ada.json": hand_in("Ada", LESSON),
            "bo_LATE_22_333_fooled-Bo-1.json.txt": hand_in("Bo", LESSON),
            "Lab_cy_attempt_2026-03-01-10-00-00_work.ZIP": zipped(
                {"work\\mine": hand_in("Cy", LESSON), "__MACOSX\\._mine": "x", "work\\": ""}
            ),
            "Lab_cy_attempt_2026-03-01-10-00-00.txt": "Name: Cy",
            "di_44_essay.docx": zipped({"word/document.xml": "", "[Content_Types].xml": ""}),
            "__MACOSX/._fooled-Ada.json": "x",
            "Ada_1_assignsubmission_file/.DS_Store": "x",
        }
    )
    assert statuses(rows) == ["graded"] * 3 + ["foreign"] * 2
    assert [row.count(Status.MET) for row in rows.values()] == [2, 2, 2, 0, 0]


def test_a_member_name_in_an_old_encoding_does_not_matter(graded):
    content = zipped({"ZoX.json": hand_in("Zoë", LESSON)}).replace(b"ZoX", "Zoë".encode("cp437"))
    assert graded(content)["Zoë.json"].name == "Zoë"


def test_folders_with_loops_pipes_and_broken_links(tmp_path):
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "work.json").write_bytes(hand_in())
    (tmp_path / "ada" / "back").symlink_to(tmp_path)
    (tmp_path / "gone").symlink_to(tmp_path / "nowhere")
    (tmp_path / "Thumbs.db").touch()
    os.mkfifo(tmp_path / "pipe")
    assert [found.problem for found in collect([tmp_path])] == ["", "foreign", "foreign"]


def test_namesakes_with_the_same_answers_both_get_their_marks(graded):
    rows = graded({"a/work": hand_in(), "b/work": hand_in()})
    assert [row.count(Status.MET) for row in rows.values()] == [len(CHALLENGES)] * 2
    assert "b/work" in rows["a/work"].notes[0] and "a/work" in rows["b/work"].notes[0]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_utf8_name_needs_no_flag(graded, form):
    name = unicodedata.normalize(form, "Zoë 李").encode()
    content = zipped({"X" * len(name): hand_in()}).replace(b"X" * len(name), name)
    assert list(graded(content)) == ["Zoë 李"]


def test_other_archives_are_to_be_unpacked(graded):
    members = {"work.7z": b"7z\xbc\xaf\x27\x1c" + bytes(2_000_000), "work.rar": b"Rar!\x1a\x07"}
    for compression in ("", "gz", "bz2", "xz"):
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}") as archive:
            member = tarfile.TarInfo("work.json")
            member.size = len(hand_in())
            archive.addfile(member, io.BytesIO(hand_in()))
        members[f"work.tar.{compression}"] = buffer.getvalue()
    for row in graded(members).values():
        assert row.status == "packed" and "Unpack it" in row.notes[0]


def test_resubmissions_and_namesakes_are_all_graded(graded):
    rows = graded({"early": hand_in(ADA, LESSON), "late": hand_in(ADA.upper())})
    assert [row.count(Status.MET) for row in rows.values()] == [2, len(CHALLENGES)]
    assert all(len(row.notes) == 1 and "Same name" in row.notes[0] for row in rows.values())


def test_a_copy_under_another_name_loses_the_personal_challenge_and_is_pointed_out(graded):
    digits = {name: personal_digit(name, load_material()) for name in (ADA, "Bo", "Cy", "Di")}
    copier = next(name for name in digits if digits[name] != digits[ADA])
    words = {"lesson": "The sign of the gradient lines up all the small changes. " * 2}
    rows = graded({"a": hand_in(explanations=words), "b": hand_in(copier, explanations=words)})
    assert rows["b"].judgements["hand-in/personal"].status == Status.NOT_MET
    assert rows["b"].count(Status.MET) == len(CHALLENGES) - 1
    assert all("Same answers and drawing and explanation" in r.notes[-1] for r in rows.values())


def test_honest_agreement_is_not_remarked_on(graded):
    rows = graded({name: hand_in(name, LESSON, {"lesson": "It flips."}) for name in "AB"})
    assert not any(row.notes for row in rows.values())


def test_bad_members_get_their_own_rows(graded):
    locked = bytearray(zipped({"x": hand_in()}))
    locked[locked.rindex(b"PK\x01\x02") + 8] |= 1
    rows = graded(
        {
            "cut.json": hand_in()[:999],
            "empty.json": b"",
            "later.json": hand_in().replace(b'"version": 1', b'"version": 99'),
            "cut.zip": zipped({"x": hand_in()})[:-30],
            "empty.zip": zipped({}),
            "locked.zip": bytes(locked),
            "bzip2.zip": zipped({"x": hand_in()}, zipfile.ZIP_BZIP2),
            "rotten.zip": zipped({"x": hand_in()}, zipfile.ZIP_STORED).replace(b"Ada", b"Eda"),
            "good.json": hand_in(),
        }
    )
    causes = ["cut short", "empty", "newer", "cut short", "no files", "password", "Deflate", "part"]
    *bad, good = rows.values()
    assert all(cause in row.notes[0] for cause, row in zip(causes, bad, strict=True))
    assert good.count(Status.MET) == len(CHALLENGES)


def test_one_students_zip_bomb_does_not_stop_the_class(tmp_path):
    deep = zipped({"x": hand_in()})
    for _ in range(5):
        deep = zipped({"deeper.zip": deep})
    wide = zipped({str(number): b"" for number in range(50)})
    members = {
        "huge.json": bytes(60_000_000),
        "deep.zip": deep,
        "wide.zip": zipped({f"{number}.zip": wide for number in range(50)}),
        "heavy.zip": zipped({str(number): b"x" * 1_000_000 for number in range(101)}),
        "good.json": hand_in(),
    }
    (tmp_path / "class.zip").write_bytes(zipped(members))
    tracemalloc.start()
    found = collect([tmp_path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [one.problem for one in found] == ["foreign", *["too large"] * 3, ""]
    assert peak < 15_000_000


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_FILES", 2)
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(ValueError, match="more than 2 files"):
        collect([tmp_path])


@pytest.mark.timeout(60)
def test_any_damage_to_a_zip_gives_rows_with_reasons(tmp_path):
    rng, path, seen = random.Random(0), tmp_path / "class.zip", set()
    small = hand_in("Zoë", ["lesson/direction"])
    content = zipped({"Zoë/a.json": small, "b.zip": zipped({"b": small})}, zipfile.ZIP_STORED)
    for _ in range(1500):
        path.write_bytes(mutated(content, rng))
        for found in collect([path]):
            assert found.work or found.reason.endswith(".")
            seen.add(found.problem)
    assert seen >= {"", "damaged"}
