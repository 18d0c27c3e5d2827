"""What each student is told: what was met, what did not hold and why, and the marker's words."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from fooled.course.grading.grades import Grade, Homework, Mark
from fooled.course.handin import Status, file_name
from fooled.course.outline import Outline


def feedback(grade: Grade, homework: Homework) -> str:
    lines = [f"You have {grade.points(homework.course):g} of {homework.total:g} points."]
    for chapter in homework.chapters:
        if sentences := " ".join(_about(chapter, grade, homework)):
            lines.append(f"{chapter.title}. {sentences}")
    return "\n".join(lines)


def feedback_zip(grades: Sequence[Grade], homework: Homework) -> bytes:
    """A text file for each student, named after them and their id or row."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, grade in enumerate((grade for grade in grades if grade.counts), 1):
            parts = grade.called, grade.student.id if grade.student else f"row {number}"
            name = "_".join(
                PurePath(file_name(part)).stem.removeprefix("fooled-") for part in parts
            )
            text = f"{grade.called}\n{feedback(grade, homework)}\n"
            archive.writestr(f"{name}.txt", text.encode(errors="replace"))
    return buffer.getvalue()


def _about(chapter: Outline, grade: Grade, homework: Homework) -> Iterator[str]:
    judged = grade.judgements or {}
    found = {challenge.title: judged.get(challenge.key) for challenge in chapter.challenges}
    if met := [title for title, one in found.items() if one and one.status == Status.MET]:
        yield f"Met: {', '.join(met)}."
    if absent := [title for title, one in found.items() if one is None]:
        yield f"Not handed in: {', '.join(absent)}."
    for title, one in found.items():
        if one and one.status != Status.MET:
            yield f"“{title}” did not hold. {one.reason}"
    points, comment, _ = grade.marks.get(chapter.key, Mark())
    most = homework.course.worth(chapter.key)
    if points is not None:
        yield f"Points for your explanation: {points:g}{f' of {most:g}' if most else ''}."
    elif most:
        written = grade.explanations.get(chapter.key, "").strip()
        yield "Your explanation is not marked yet." if written else "You wrote no explanation."
    if comment:
        yield f"Comment: {comment}"
