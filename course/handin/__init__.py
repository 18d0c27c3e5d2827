"""A student's progress and hand-in: how they are stored, and how they are judged again."""

from fooled.course.handin.file import (
    MOST_BYTES,
    MOST_EXPLANATION,
    MOST_NAME,
    HandIn,
    file_name,
    read_hand_in,
    write_hand_in,
)
from fooled.course.handin.judging import (
    Judgement,
    Status,
    current_networks,
    is_current,
    judge_record,
    make_record,
)
from fooled.course.handin.record import VERSION, Record, decode_record, encode_record

__all__ = [
    "MOST_BYTES",
    "MOST_EXPLANATION",
    "MOST_NAME",
    "VERSION",
    "HandIn",
    "Judgement",
    "Record",
    "Status",
    "current_networks",
    "decode_record",
    "encode_record",
    "file_name",
    "is_current",
    "judge_record",
    "make_record",
    "read_hand_in",
    "write_hand_in",
]
