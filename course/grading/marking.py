"""Judging every piece of evidence in a class's hand-ins."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from fooled.batch.jobs import parallel_map
from fooled.core.inputs import chunks
from fooled.course import CHALLENGES, CHAPTER_TITLES
from fooled.course.chapters.personal import personal
from fooled.course.grading.collecting import Submission
from fooled.course.grading.overlaps import contents, first_copies, overlap_notes
from fooled.course.grading.together import Case, judge_together
from fooled.course.handin import (
    HandIn,
    Judgement,
    Status,
    current_networks,
)

CHUNK = 400


@dataclass
class Grade:
    """One row of the report. A file that was not graded has no `judgements`."""

    file: str
    status: str
    name: str = ""
    judgements: dict[str, Judgement] | None = None
    explanations: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def count(self, status: Status) -> int:
        return sum(judgement.status == status for judgement in (self.judgements or {}).values())


def check_chapters(chapters: Iterable[str] | None) -> list[str]:
    """The chapters that count, in the lab's order. By default, all."""
    chosen = list(CHAPTER_TITLES if chapters is None else chapters)
    unknown = [chapter for chapter in chosen if chapter not in CHAPTER_TITLES]
    if unknown or not chosen:
        problem = f"There is no chapter {unknown[0]!r}" if unknown else "No chapter is chosen"
        raise ValueError(f"{problem}. Choose from: {', '.join(CHAPTER_TITLES)}.")
    return [chapter for chapter in CHAPTER_TITLES if chapter in chosen]


def grade(
    submissions: Sequence[Submission],
    chapters: Iterable[str] | None = None,
    workers: int | None = None,
) -> list[Grade]:
    """One grade for each submission, in the same order."""
    chapters = check_chapters(chapters)
    files = [submission.file for submission in submissions]
    hand_ins = {row: s.hand_in for row, s in enumerate(submissions) if s.hand_in is not None}
    first = first_copies(hand_ins)
    originals = {row: hand_in for row, hand_in in hand_ins.items() if first[row] == row}
    judgements = _judge_all(originals, chapters, workers)

    grades = []
    for row, submission in enumerate(submissions):
        if row in originals:
            grades.append(_graded(files[row], originals[row], judgements[row], chapters))
        elif row in hand_ins:
            reason = f"It is the same hand-in as {files[first[row]]}."
            grades.append(Grade(files[row], "duplicate", hand_ins[row].name, notes=[reason]))
        else:
            grades.append(Grade(files[row], submission.problem, notes=[submission.reason]))
    for row, note in overlap_notes(originals, first, files):
        grades[row].notes.append(note)
    return grades


def _graded(
    file: str, hand_in: HandIn, judgements: dict[str, Judgement], chapters: Collection[str]
) -> Grade:
    explanations = {c: text for c, text in hand_in.explanations.items() if c in chapters}
    result = Grade(file, "graded", hand_in.name, judgements, explanations)
    networks = current_networks()
    if foreign := sum(hand_in.records[key].networks != networks for key in judgements):
        unjudged = result.count(Status.OTHER_NETWORKS)
        result.status = "other networks" if unjudged else "graded"
        result.notes.append(
            f"Made on other networks: {foreign} of its answers, of which {foreign - unjudged} "
            f"also hold on these and {unjudged} cannot be judged."
        )
    problems = {key: j.reason for key, j in judgements.items() if j.status == Status.NOT_MET}
    for key, reason in (problems | hand_in.unreadable).items():
        chapter = key.partition("/")[0]
        if chapter in chapters or chapter not in CHAPTER_TITLES:
            result.notes.append(f"{key[:50]}: {reason}")
    return result


def _judge_all(
    hand_ins: dict[int, HandIn], chapters: Collection[str], workers: int | None
) -> dict[int, dict[str, Judgement]]:
    """Students often settle on the same settings. Those are judged once."""
    numbers: dict[Hashable, int] = {}
    cases: list[Case] = []
    asked: dict[int, dict[str, int]] = {row: {} for row in hand_ins}
    for key, challenge in CHALLENGES.items():
        for row, hand_in in hand_ins.items():
            if challenge.chapter in chapters and (record := hand_in.records.get(key)):
                student = hand_in.name if challenge is personal else ""
                asked[row][key] = numbers.setdefault((key, contents(record), student), len(cases))
                if asked[row][key] == len(cases):
                    cases.append(Case(key, record, student))
    order = sorted(range(len(cases)), key=lambda number: _likeness(cases[number]))
    tasks = (([cases[number] for number in order[part]],) for part in chunks(len(order), CHUNK))
    parts = parallel_map(judge_together, tasks, workers=workers)
    judged = dict(zip(order, chain.from_iterable(parts), strict=True))
    return {row: {key: judged[case] for key, case in keys.items()} for row, keys in asked.items()}


def _likeness(case: Case) -> str:
    """Sorts side by side the cases that can share a batch, or a point of a curve."""
    evidence, chapter = case.record.evidence, CHALLENGES[case.key].chapter
    return f"{chapter} {evidence.epsilon} {evidence.network} {evidence.steps} {evidence.step_share}"
