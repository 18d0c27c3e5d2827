"""The challenges that a student has met, and their own words. The browser keeps a copy."""

from collections.abc import Mapping
from contextlib import suppress

import param

from fooled.core.challenges import Evidence, Material
from fooled.course import CHALLENGES, CHAPTER_TITLES, challenges_of, handin
from fooled.course.chapters.personal import personal, personal_digit


class Progress(param.Parameterized):
    student = param.String("", doc="The student's name.")
    records = param.Dict({}, doc="By challenge: the evidence that met it.")
    explanations = param.Dict({}, doc="By chapter: what the student says they saw.")
    kept = param.Boolean(True, doc="Whether the browser lets the page store anything.")
    resets = param.Integer(0, doc="Goes up to make the browser drop its copy.")

    def __init__(self, material: Material) -> None:
        super().__init__()
        self.material, self._networks = material, handin.current_networks()

    def complete(self, key: str) -> bool:
        if key == personal.key and self._is_current(key):
            # It was met for one name, and holds for no other.
            return self.records[key].evidence.digit == personal_digit(self.student, self.material)
        return key in self.records

    def _is_current(self, key: str) -> bool:
        """Whether it was met on today's networks. Older work stays complete until it is redone."""
        return key in self.records and self.records[key].networks == self._networks

    def count(self, chapter: str) -> int:
        return sum(self.complete(challenge.key) for challenge in challenges_of(chapter))

    def judge(self, chapter: str, evidence: Evidence) -> list[str]:
        """Keep the evidence for each open challenge that it meets, and return their titles."""
        met = {}
        for challenge in challenges_of(chapter):
            key = challenge.key
            if self.complete(key) and self._is_current(key):
                continue
            # A grader could not judge a student's own network, or a search that is unfinished.
            with suppress(ValueError):
                if challenge.met_by(evidence, self.material, self.student):
                    met[key] = handin.Record(challenge.essentials(evidence), self._networks)
        if met:
            self.records = self.records | met
        return [CHALLENGES[key].title for key in met]

    def explain(self, chapter: str, text: str) -> None:
        self.explanations = self.explanations | {chapter: text[: handin.MOST_EXPLANATION]}

    def rename(self, name: str) -> None:
        self.student = name[: handin.MOST_NAME]

    def forget(self, *, in_the_browser: bool = True) -> None:
        resets = self.resets + in_the_browser
        self.param.update(student="", records={}, explanations={}, resets=resets)

    # The browser's copy has an entry for each thing, so that two tabs never overwrite each other.

    def entries(self) -> dict[str, str]:
        records = {f"met/{key}": handin.encode_record(r) for key, r in self.records.items()}
        words = {f"said/{chapter}": text for chapter, text in self.explanations.items()}
        return records | words | {"student": self.student}

    def restore(self, entries: Mapping[str, str]) -> None:
        records = dict(self.records)
        with param.parameterized.batch_call_watchers(self):
            for entry, text in entries.items():
                kind, _, key = entry.partition("/")
                if kind == "met" and key in CHALLENGES:
                    # An entry that this release cannot read stays in the browser, untouched.
                    with suppress(ValueError):
                        records[key] = handin.decode_record(text)
                elif kind == "said" and key in CHAPTER_TITLES:
                    self.explain(key, text)
                elif kind == "student":
                    self.rename(text)
            self.records = records

    # The hand-in

    def hand_in(self) -> bytes:
        records = {key: record for key, record in self.records.items() if self.complete(key)}
        return handin.write_hand_in(handin.HandIn(self.student, records, self.explanations))

    def add_hand_in(self, content: bytes) -> tuple[int, int]:
        """Add a file's progress, and lose none. Returns how many challenges held and failed."""
        loaded = handin.read_hand_in(content)
        held = {
            key: record
            for key, record in loaded.records.items()
            if handin.judge_record(key, record, self.material, loaded.name).status
            is not handin.Status.NOT_MET
        }
        with param.parameterized.batch_call_watchers(self):
            self.rename(self.student.strip() or loaded.name)
            new = {key: record for key, record in held.items() if not self.complete(key)}
            self.records = self.records | new
            for chapter, theirs in loaded.explanations.items():
                ours = self.explanations.get(chapter, "").strip()
                if theirs.strip() not in ours:
                    self.explain(chapter, theirs if ours in theirs else f"{ours}\n{theirs}")
        return len(held), len(loaded.records) - len(held) + len(loaded.unreadable)
