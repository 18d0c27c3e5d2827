"""A course: which chapters the lab has, in what order."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from fooled.artifacts.material import load_material
from fooled.core.challenges import Challenge, Material, require
from fooled.course.chapters import ORDER
from fooled.course.outline import Outline, our_outline, read_outline

COURSE_FILE = "course.toml"


@dataclass(frozen=True, eq=False)
class Course:
    """`key` names the course in hand-ins and browsers. `files` are all that it was read from."""

    chapters: dict[str, Outline]
    title: str = "Fooled"
    key: str = ""
    folder: Path | None = None
    files: tuple[Path, ...] = ()
    hints: bool = True

    @cached_property
    def challenges(self) -> dict[str, Challenge]:
        return {c.key: c for chapter in self.chapters.values() for c in chapter.challenges}

    @property
    def material(self) -> Material:
        return load_material()


def load_course(folder: str | os.PathLike[str] | None = None) -> Course:
    """The course in a folder. By default, the one that FOOLED_COURSE names, or else our own."""
    folder = folder or os.environ.get("FOOLED_COURSE")
    return _read(Path(folder).expanduser().resolve()) if folder else _built_in()


@cache
def _built_in() -> Course:
    return Course({key: our_outline(key) for key in ORDER})


@cache
def _read(folder: Path) -> Course:
    path = folder / COURSE_FILE
    require(path.is_file(), f"There is no {COURSE_FILE} in {folder}.")
    stored = tomllib.loads(path.read_text("utf-8-sig"))
    chapters, files = {}, [path]
    for name in stored.get("chapters", ORDER):
        if name in ORDER:
            outline = our_outline(name)
        else:
            require((folder / name).is_file(), f"{path}: there is no chapter or file {name!r}.")
            files.append(folder / name)
            outline = read_outline(folder / name)
        require(outline.key not in chapters, f"{path}: two chapters are called {outline.key}.")
        chapters[outline.key] = outline
    title = stored.get("title", folder.name)
    return Course(chapters, title, title, folder, tuple(files))
