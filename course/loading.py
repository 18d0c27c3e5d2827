"""A course: which chapters the lab has, what they ask, and what each answer is worth."""

import os
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, cast

from fooled.artifacts.cache import SHIPPED
from fooled.artifacts.material import load_material
from fooled.core.challenges import Challenge, Material, require
from fooled.core.network import Network
from fooled.course.chapters import ORDER
from fooled.course.course_file import (
    COURSE_FILE,
    Contest,
    check_name,
    checked,
    read_contest,
    read_course_file,
)
from fooled.course.outline import Outline, our_outline, read_outline
from fooled.readers.networks import open_npz

POINTS = {"each_challenge": 1, "each_explanation": 0}
# What the page calls a student's networks.
RESERVED = ("own", "trained")


@dataclass(frozen=True, eq=False)
class Course:
    """`key` names the course in hand-ins and browsers. `files` are all that it was read from."""

    chapters: dict[str, Outline]
    title: str = "Fooled"
    key: str = ""
    folder: Path | None = None
    files: tuple[Path, ...] = ()
    hints: bool = True
    # The networks that the course adds to ours. They are in `material` too.
    networks: Mapping[str, Network] = field(default_factory=dict)
    points: Mapping[str, float] = field(default_factory=POINTS.copy)
    contest: Contest = field(default_factory=Contest)

    @cached_property
    def challenges(self) -> dict[str, Challenge]:
        return {c.key: c for chapter in self.chapters.values() for c in chapter.challenges}

    @cached_property
    def material(self) -> Material:
        ours = load_material()
        # A chain, because a copy would load the networks that wait until they are asked for.
        networks = ChainMap(dict(self.networks), cast(Any, ours.networks))
        return replace(ours, networks=networks) if self.networks else ours

    def worth(self, key: str) -> float:
        """The points for a challenge or, given a chapter's key, for its explanation."""
        if key not in self.chapters:
            return self.points.get(key, self.points["each_challenge"])
        points = self.points.get(f"{key}/explanation", self.points["each_explanation"])
        return points if self.chapters[key].question else 0


def load_course(folder: str | os.PathLike[str] | None = None) -> Course:
    """The course in a folder. By default, the one that FOOLED_COURSE names, or else our own."""
    folder = folder or os.environ.get("FOOLED_COURSE")
    if not folder:
        return _built_in()
    path = Path(folder).expanduser().resolve()
    path = path if path.name == COURSE_FILE else path / COURSE_FILE
    require(path.is_file(), f"There is no {COURSE_FILE} in {path.parent}. `fooled new` writes one.")
    # An instructor edits and tries again in one notebook, while a server's visitors share one copy.
    if path not in _loaded or _loaded[path][1] != _versions(_loaded[path][0]):
        try:
            course = _Folder(path).course()
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
        _loaded[path] = course, _versions(course)
    return _loaded[path][0]


_loaded: dict[Path, tuple[Course, object]] = {}


def _versions(course: Course) -> object:
    found = (file.stat() for file in course.files if file.exists())
    return [(stat.st_mtime_ns, stat.st_size) for stat in found]


@cache
def _built_in() -> Course:
    return Course({key: our_outline(key) for key in ORDER})


class _Folder:
    """Turns a course file into a course, and notes each file that it reads."""

    def __init__(self, path: Path) -> None:
        self.folder, self.files, self.stored = path.parent, [path], read_course_file(path)

    def course(self) -> Course:
        stored, chosen = self.stored, self._chapters()
        # What is said of a chapter of ours may stay in the file while the chapter is left out.
        known = Course(self._reworded(_built_in().chapters | chosen))
        asking = (f"{key}/explanation" for key, c in known.chapters.items() if c.question)
        points = self._table("points", [*POINTS, *known.challenges, *asking], float)
        sources = self._table("networks", stored.get("networks", ()), str)
        networks = {name: self._network(name, source) for name, source in sources.items()}
        title, key = (stored.get(name, "").strip() for name in ("title", "id"))
        return Course(
            {chapter: known.chapters[chapter] for chapter in chosen},
            title or known.title,
            key=key or title or self.folder.name,
            folder=self.folder,
            files=tuple(self.files),
            hints=stored.get("hints", True),
            networks=networks,
            points=POINTS | points,
            contest=read_contest(stored.get("contest", {})),
        )

    def _table(self, heading: str, keys: Iterable[str], kind: type) -> dict[str, Any]:
        return checked(self.stored.get(heading, {}), dict.fromkeys(keys, kind), heading)

    def _file(self, name: str, suffix: str, where: str, others: Iterable[str] = ()) -> Path:
        """Only a file within the folder, since an export takes no other along."""
        name = PureWindowsPath(name).as_posix()  # which takes both kinds of slash
        found = [*self.folder.glob(f"*{suffix}"), *self.folder.glob(f"*/*{suffix}")]
        names = sorted(path.relative_to(self.folder).as_posix() for path in found)
        require(names or others, f"{where}: there is no file {name} in the course's folder.")
        check_name(name, [*others, *names], where)
        self.files.append(self.folder / name)
        return self.files[-1]

    def _chapters(self) -> dict[str, Outline]:
        ours, chapters = _built_in().chapters, {}
        for name in map(str, self.stored.get("chapters", ours)):
            outline = ours.get(name) or read_outline(self._file(name, ".py", "chapters", ours))
            taken = outline.view and outline.key in ours
            require(not taken, f"Rename {name}: a chapter of Fooled's has that name.")
            require(outline.key not in chapters, f"chapters has {outline.key!r} twice.")
            chapters[outline.key] = outline
        require(chapters, "chapters is empty.")
        return chapters

    def _reworded(self, chapters: dict[str, Outline]) -> dict[str, Outline]:
        questions, text = (self._table(heading, chapters, str) for heading in ("questions", "text"))
        hints = self.stored.get("hints", True)
        return {
            key: replace(
                outline,
                question=questions.get(key, outline.question).strip(),
                text=text.get(key, ""),
                challenges=tuple(c if hints else replace(c, hint="") for c in outline.challenges),
            )
            for key, outline in chapters.items()
        }

    def _network(self, name: str, source: str) -> Network:
        material, where = load_material(), f"networks.{name}"
        require(re.fullmatch(r"[\w-]+", name), f"Name {where} with letters, digits, - and _.")
        require(name not in (*SHIPPED, *RESERVED), f"{where} has a name that is taken.")
        require(source.endswith(".npz"), f"{where} must be an .npz file. `fooled save` writes one.")
        content = self._file(source, ".npz", where).read_bytes()
        try:
            return open_npz(content, (material.images, material.labels)).network
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from error
