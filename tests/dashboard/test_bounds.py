"""The chapter that draws a proof: its figures, worked by hand, and its challenges."""

import pytest
from support.drawn import Drawn

from fooled.dashboard import Lab


def opened(link):
    lab = Lab()
    lab.open_link(f"?chapter=bounds&{link}")
    return lab, lab.model_of("bounds")


def test_intervals_pass_through_each_neuron():
    page = Drawn(opened("epsilon=0.1&x=0.6&y=0.4")[0])
    assert "x 0.50 to 0.70 y 0.30 to 0.50" in page.text
    assert "A = ReLU(1.7 - 2x - 2y) -0.70 to 0.10 → 0.00 to 0.10" in page.text
    assert "B = ReLU(0.2 + x - y) 0.20 to 0.60 → 0.20 to 0.60" in page.text
    assert "C = ReLU(-0.9 + 2x) 0.10 to 0.50 → 0.10 to 0.50" in page.text
    assert "D = ReLU(-0.2 - x + 2y) -0.30 to 0.30 → 0.00 to 0.30" in page.text
    assert "lead = 1.2 - 2A + 2B - C - D" in page.text
    lowest, highest = 1.2 - 2 * 0.1 + 2 * 0.2 - 0.5 - 0.3, 1.2 + 2 * 0.6 - 0.1
    assert f"lead {lowest:.2f} to {highest:.2f}" in page.text
    assert f"Intervals {lowest:.2f} proved" in page.text


@pytest.mark.parametrize(
    ("link", "verdict", "met"),
    [
        ("epsilon=0", "Proved by intervals", []),
        ("epsilon=0.15", "Proved by lines", ["lines"]),
        ("epsilon=0.15&splits=A", "Proved by lines", ["lines"]),
        ("epsilon=0.2", "Neither bound", []),
        ("epsilon=0.2&splits=B", "Open in 2 of 2 cases", []),
        ("epsilon=0.2&splits=A", "Proved in 2 cases", ["split"]),
        ("epsilon=0.245&splits=AD", "Proved in 3 cases", []),
        ("epsilon=0.25&splits=AD", "Proved in 4 cases", ["close"]),
        ("epsilon=0.25&splits=AD&x=0.51", "Proved in", []),
        ("epsilon=0.25&splits=ACD", "Proved in 5 cases", []),
        ("epsilon=0.3&splits=AD", "Fooled.", []),
        ("epsilon=0&x=0&y=0&splits=A", "Fooled.", []),
    ],
)
def test_the_verdict_and_the_challenges_agree(link, verdict, met):
    lab, chapter = opened(link)
    assert verdict in Drawn(lab).text
    passed = [c for c in chapter.outline.challenges if c.met_by(chapter.evidence(), lab.material)]
    assert [challenge.key for challenge in passed] == [f"bounds/{name}" for name in met]
