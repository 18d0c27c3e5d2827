"""Judging every piece of evidence in a class's hand-ins."""

import os
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from itertools import batched, chain
from pathlib import Path

from fooled.core.challenges import require
from fooled.course.grading.collecting import Collector, Submission
from fooled.course.grading.grades import Grade, Homework
from fooled.course.grading.overlaps import contents, overlap_notes
from fooled.course.handin import MOST_BYTES, HandIn, Judgement, Record, Status, is_current
from fooled.course.handin.file import read_hand_in
from fooled.course.handin.judging import judge_record
from fooled.course.loading import Course, load_course

# Judging this many takes about as long as starting a process.
CASES_PER_TASK = 400

# A challenge's key, the evidence, and the student's name if the rule reads it.
Case = tuple[str, Record, str]


def set_homework(course: Course, keys: Sequence[str] | None = None) -> Homework:
    """The chapters with those keys, in the course's order. By default, all that ask something."""
    asking = {key: c for key, c in course.chapters.items() if c.challenges or c.question}
    choices = f"Choose from: {', '.join(asking)}."
    require(keys is None or keys, f"No chapter is chosen. {choices}")
    for key in keys or ():
        require(key in course.chapters, f"There is no chapter {key!r}. {choices}")
    return Homework(course, [c for key, c in asking.items() if keys is None or key in keys])


def collect_hand_ins(paths: Iterable[str | os.PathLike[str]], course: Course) -> list[Submission]:
    return Collector(partial(read_hand_in, course=course), MOST_BYTES).collect(paths)


def grade(
    submissions: Sequence[Submission], homework: Homework, workers: int | None = None
) -> list[Grade]:
    """One grade for each submission, in the same order."""
    course, chapters = homework
    hand_ins: dict[int, HandIn] = {row: s.work for row, s in enumerate(submissions) if s.work}
    # Students often settle on the same settings. Those are judged once.
    cases: dict[Hashable, Case] = {}
    asked: dict[int, dict[str, Hashable]] = {row: {} for row in hand_ins}
    challenges = [challenge for chapter in chapters for challenge in chapter.challenges]
    for row, hand_in in hand_ins.items():
        for challenge in challenges:
            if record := hand_in.records.get(key := challenge.key):
                student = hand_in.name if challenge.on_name else ""
                asked[row][key] = key, contents(record), student
                cases[asked[row][key]] = key, record, student
    judged = dict(zip(cases, _judge_all([*cases.values()], course, workers), strict=True))

    grades = [Grade(s.file, s.problem, notes=[s.reason]) for s in submissions]
    ignored = course.chapters.keys() - {chapter.key for chapter in chapters}
    for row in hand_ins:
        judgements = {key: judged[case] for key, case in asked[row].items()}
        grades[row] = _graded(submissions[row], judgements, course, ignored)
    for row, note in overlap_notes(hand_ins, [s.file for s in submissions], course):
        grades[row].notes.append(note)
    return grades


def _graded(
    submission: Submission, judgements: dict[str, Judgement], course: Course, ignored: set[str]
) -> Grade:
    hand_in: HandIn = submission.work
    result = Grade(submission.file, "graded", hand_in.name, judgements, hand_in.explanations)
    result.within = submission.within
    if foreign := sum(not is_current(hand_in.records[key], course.material) for key in judgements):
        unjudged = result.count(Status.OTHER_NETWORKS)
        if unjudged:
            result.status, result.held_back = "other networks", True
        result.notes.append(
            f"Made on other networks: {foreign} of its answers, of which {foreign - unjudged} "
            f"also hold on these and {unjudged} cannot be judged."
        )
    problems = {key: j.reason for key, j in judgements.items() if j.status == Status.NOT_MET}
    unreadable = hand_in.unreadable
    if hand_in.course != course.key:
        result.notes.insert(0, f"Made in {_called(hand_in.course)}, not in {_called(course.key)}.")
        # An instructor may add a course file just for its points, after the work was done.
        result.status = "other course" if hand_in.course else result.status
        result.held_back |= bool(hand_in.course)
        unreadable = {key: why for key, why in unreadable.items() if key in course.challenges}
    for key, reason in (problems | unreadable).items():
        if key.partition("/")[0] not in ignored:
            result.notes.append(f"{key[:50]}: {reason}")
            if key in course.challenges:
                judgements[key] = Judgement(Status.NOT_MET, reason)
    return result


def _called(course: str) -> str:
    return f"the course {course[:100]!r}" if course else "the lab without a course"


def _judge_all(cases: list[Case], course: Course, workers: int | None) -> Iterable[Judgement]:
    from joblib import Parallel, cpu_count, delayed

    require(workers is None or workers > 0, f"A job needs at least one worker, not {workers}.")
    tasks = [delayed(_judge)(part, course.folder) for part in batched(cases, CASES_PER_TASK)]
    processes = min(workers or cpu_count(), cpu_count(), len(tasks))
    return chain.from_iterable(Parallel(max(processes, 1))(tasks))


def _judge(cases: Sequence[Case], folder: Path | None) -> list[Judgement]:
    course = load_course(folder)
    return [
        judge_record(course.challenges[key], record, course.material, student)
        for key, record, student in cases
    ]
