"""Hand-ins that meet every challenge, and zips of them."""

import io
import zipfile
from functools import cache

from fooled.course import load_course
from fooled.course.answers import find_answers
from fooled.course.handin import HandIn, Record, current_networks, write_hand_in

ADA = "Ada Lovelace"
CHALLENGES = load_course().challenges


@cache
def answers():
    """Ada's answer to every challenge."""
    return {key: worked.evidence for key, worked in find_answers(student=ADA).items()}


def hand_in(name=ADA, keys=CHALLENGES, explanations=None, networks=None):
    """A file of Ada's answers, under any name."""
    records = {key: Record(answers()[key], networks or current_networks()) for key in keys}
    return write_hand_in(HandIn(name, records, explanations or {}))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mutated(content, rng):
    """The bytes with a few flipped, dropped or repeated."""
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content))
        end = start + rng.choice([1, 1, 1, 2, 4, 40])
        content[start:end] = rng.choice(
            [rng.randbytes(end - start), b"\xff" * (end - start), b"", 2 * content[start:end], b"9"]
        )
    return bytes(content)
