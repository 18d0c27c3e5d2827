"""The worked answers that need more than a link, done as `fooled answers` says."""

import re

from support.commands import run

from fooled.course import load_course


def test_the_printed_steps_meet_the_challenges(student, tmp_path, capsys):
    printed = " ".join(run(capsys, "answers", "--pictures", tmp_path).out.split())
    for challenge in load_course().chapters["own-digit"].challenges:
        steps, link = re.search(rf"\({challenge.key}\)(.*?) Link: (\S+)", printed).groups()
        student.open(link)
        if upload := re.search(r"Upload \S+/(\S+) and confirm that it shows a (\d)", steps):
            student.upload("Upload a picture", (tmp_path / upload[1]).read_bytes())
            student.press(f"Yes, it is a {upload[2]}")
        else:
            assert "one level stroke from the left edge to the right, a quarter" in steps
            student.draw([[(0.01, 0.25), (0.99, 0.25)]], on=".brush-surface")
        if not challenge.automatic:
            student.check(challenge)
        student.has_met(challenge)
