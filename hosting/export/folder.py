"""Write a site into a folder, in place of an earlier one, and leave all other files alone.

Every file that an export writes holds a hash of itself: index.html in its last line, the others
in their names. That is how a later export knows them, and why two exports can never mix.
"""

import hashlib
import re
from pathlib import Path

from fooled.hosting.export.bundles import Files
from fooled.readers.files import PARTIAL, write_atomically

INDEX = "index.html"
ASSETS = "lab-files"
SEAL = re.compile(rb"(.*)<!-- Written by fooled export: (\w+) -->\n", re.DOTALL)


def asset_path(name: str, content: bytes) -> str:
    stem, suffix = name.rsplit(".", 1)
    return f"{ASSETS}/{stem}.{_fingerprint(content)}.{suffix}"


def check_folder(folder: Path) -> None:
    """Refuse a folder in which the export would have to overwrite somebody's work."""
    for path in (*folder.parents, folder, folder / ASSETS):
        if path.exists() and not path.is_dir():
            raise ValueError(f"{path} is a file, and the export needs a folder there.")
    index = folder / INDEX
    if index.is_symlink() or (index.exists() and not _is_our_index(index)):
        raise ValueError(
            f"{index} is not from an earlier export, or has been edited since. "
            "Move it away, or choose another folder."
        )


def write_site(folder: Path, index: bytes, assets: Files) -> None:
    """The old site stays whole until the one step that replaces index.html."""
    check_folder(folder)
    for path, content in assets.items():
        write_atomically(folder / path, content)
    seal = f"<!-- Written by fooled export: {_fingerprint(index)} -->\n"
    write_atomically(folder / INDEX, index + seal.encode())
    for file in (folder / ASSETS).iterdir():
        is_half_written = file.match(f".*{PARTIAL}")  # by an export that was killed
        if is_half_written or (f"{ASSETS}/{file.name}" not in assets and _is_our_asset(file)):
            file.unlink()


def _is_our_index(path: Path) -> bool:
    # Git on Windows may have changed the line ends.
    sealed = path.is_file() and SEAL.fullmatch(path.read_bytes().replace(b"\r\n", b"\n"))
    return bool(sealed and _fingerprint(sealed[1]).encode() == sealed[2])


def _is_our_asset(path: Path) -> bool:
    named = re.fullmatch(r"[\w-]+\.([0-9a-f]{16})\.(bin|txt)", path.name)
    is_plain_file = path.is_file() and not path.is_symlink()
    return bool(named and is_plain_file and _fingerprint(path.read_bytes()) == named[1])


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
