"""A student's work: the challenges met, their own words, and what they drew and uploaded."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

import param

from fooled.core.challenges import Challenge, Evidence
from fooled.course import Course, handin
from fooled.course.chapters.hand_in import plain_name
from fooled.dashboard.model.base import Model, cached

# As changes, None removes an entry.
Entries = Mapping[str, str | None]
HANDED_IN = ("student", "said/", "met/")


class Progress(Model):
    """All of it is text in `entries`, of which the browser keeps a copy.

    An entry that this release or this course cannot read is left as it is.
    """

    entries = param.Dict({})
    kept = param.Boolean(True, doc="Whether the browser lets the page store anything.")

    # These follow from the entries.
    student = param.String("")
    completed = param.Parameter(set(), doc="The challenges' keys.")
    undownloaded = param.Boolean(False, doc="Whether there is work that is in no hand-in yet.")

    def __init__(self, course: Course) -> None:
        super().__init__()
        self.course, self.material = course, course.material

    def store(self, changes: Entries) -> None:
        with param.parameterized.batch_call_watchers(self):
            merged = self.entries | dict(changes)
            self.entries = {key: text for key, text in merged.items() if text}
            self.student = self.entries.get("student", "")[: handin.MOST_NAME]
            self.completed = {key for key in self.records() if self._holds(key)}
            self.undownloaded = self.has_work and self.entries.get("downloaded") != self._digest()

    def reset(self) -> None:
        self.store(dict.fromkeys(self.entries))

    @cached("entries")
    def records(self) -> dict[str, handin.Record]:
        records = {}
        for key in self.course.challenges:
            with suppress(KeyError, ValueError):
                records[key] = handin.decode_record(self.entries[f"met/{key}"])
        return records

    @property
    def explanations(self) -> dict[str, str]:
        said = {key: self.entries.get(f"said/{key}", "") for key in self.course.chapters}
        return {key: text for key, text in said.items() if text.strip()}

    @property
    def has_work(self) -> bool:
        return bool(self.completed or self.explanations)

    def count(self, chapter: str) -> int:
        return sum(c.key in self.completed for c in self.course.chapters[chapter].challenges)

    # Challenges

    def is_open(self, challenge: Challenge) -> bool:
        """Work on older networks stays complete, but may be redone."""
        record = self.records().get(challenge.key) if challenge.key in self.completed else None
        return record is None or not handin.is_current(record, self.material)

    def judge(self, challenge: Challenge, evidence: Evidence) -> str | None:
        """Keep the evidence if it meets the challenge. Otherwise say what is missing."""
        missing = challenge.missing(evidence, self.material, self.student)
        if missing is None:
            record = handin.make_record(challenge, evidence, self.material)
            self.store({f"met/{challenge.key}": handin.encode_record(record)})
        return missing

    def _holds(self, key: str) -> bool:
        """What was met for one name holds for no other."""
        on_name = self.course.challenges[key].on_name
        return not on_name or self._stands(key, self.records()[key], self.student)

    def _stands(self, key: str, record: handin.Record, student: str) -> bool:
        judgement = handin.judge_record(self.course.challenges[key], record, self.material, student)
        return judgement.status is not handin.Status.NOT_MET

    # The hand-in

    def download(self) -> tuple[str, bytes]:
        records = {key: record for key, record in self.records().items() if key in self.completed}
        work = handin.HandIn(self.student, records, self.explanations)
        content = handin.write_hand_in(work, self.course)
        self.store({"downloaded": self._digest()})
        return handin.file_name(self.student), content

    def is_anothers(self, loaded: handin.HandIn) -> bool:
        return self.has_work and plain_name(self.student) not in ("", plain_name(loaded.name))

    def load(self, loaded: handin.HandIn, *, replace: bool = False) -> str:
        """Judge a hand-in again and add it, or put it in place of this work. Says what happened."""
        if replace:
            self.store({key: None for key in self.entries if key.startswith(HANDED_IN)})
        name, before = self.student.strip() or loaded.name, self.completed
        held = {k: record for k, record in loaded.records.items() if self._stands(k, record, name)}
        changes = {f"met/{k}": handin.encode_record(r) for k, r in held.items() if k not in before}
        too_long = []
        for chapter, theirs in loaded.explanations.items():
            text = _joined(self.explanations.get(chapter, "").strip(), theirs)
            if len(text) > handin.MOST_EXPLANATION:
                too_long.append(self.course.chapters[chapter].title)
            else:
                changes[f"said/{chapter}"] = text
        self.store(changes | {"student": name})

        added, failed = len(self.completed - before), len(loaded.records) - len(held)
        report = f"Added {added} challenge{'s' * (added != 1)}, which makes {len(self.completed)}."
        if failed := failed + len(loaded.unreadable):
            report += f" Left out: {failed}, damaged or not holding for this name and course."
        if loaded.course not in ("", self.course.key):
            report += f" The file is from another course, {loaded.course}."
        if too_long:
            report += (
                f" For {' and '.join(too_long)} the two explanations are too long to join, so "
                "yours stays here and the other stays in the file."
            )
        return report

    def _digest(self) -> str:
        work = sorted(item for item in self.entries.items() if item[0].startswith(HANDED_IN))
        return hashlib.sha256(ascii(work).encode()).hexdigest()


def _joined(ours: str, theirs: str) -> str:
    if theirs.strip() in ours:
        return ours
    return theirs if ours in theirs else f"{ours}\n{theirs}"
