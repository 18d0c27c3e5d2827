"""The network that is drawn whole, against a grid of inputs and against linear programs."""

import numpy as np
import pytest
from scipy.optimize import linprog

from fooled.core.tiny import Square

RNG = np.random.default_rng(0)
BOXES = [(0.5, 0.5, 0), (0, 1, 0.3), (0.45, 0.5, 0.1), (0.5, 0.5, 0.25)]
BOXES += RNG.uniform((0.35, 0.2, 0.05), (0.9, 0.7, 0.3), (16, 3)).round(2).tolist()


def by_hand(x, y):
    """What enters each ReLU, and the lead."""
    entering = np.array([1.7 - 2 * x - 2 * y, 0.2 + x - y, 2 * x - 0.9, 2 * y - x - 0.2])
    a, b, c, d = np.maximum(entering, 0)
    return entering, 1.2 - 2 * a + 2 * b - c - d


def grid(x, y, epsilon):
    return np.meshgrid(*(np.linspace(at - epsilon, at + epsilon, 201).clip(0, 1) for at in (x, y)))


@pytest.mark.parametrize("box", BOXES, ids=str)
def test_the_cases_cover_the_box_and_their_bounds_hold(box):
    square, (x, y) = Square(*box), grid(*box)
    (entering, leads), covered = by_hand(x, y), np.zeros(x.shape, bool)
    assert square.neurons.lower == pytest.approx(entering.min(axis=(1, 2)), abs=1e-4)
    assert square.neurons.upper == pytest.approx(entering.max(axis=(1, 2)), abs=1e-4)
    truth = square.true_leads({})
    assert [truth.min(), truth.max()] == pytest.approx([leads.min(), leads.max()], abs=0.02)
    cases = square.split(range(4))
    for case in cases:
        inside = np.all([x >= 0, *((entering[n] > 0) == on for n, on in case.forced.items())], 0)
        (across, up), offset = case.below
        assert (leads >= across * x + up * y + offset - 1e-6)[inside].all()
        assert ((case.lowest <= leads) & (leads <= case.highest + 1e-6))[inside].all()
        if inside.any():
            truth = square.true_leads(case.forced)
            assert truth.min() - 1e-6 <= leads[inside].min() <= truth.min() + 0.05
        covered |= inside
    assert covered.all()
    if abs(leads.min()) > 0.03:
        assert all(case.lowest > 0 for case in cases) == (leads.min() > 0) != square.is_fooled


@pytest.mark.parametrize("epsilon", [0.1, 0.15, 0.2, 0.25])
def test_the_lines_are_as_good_as_the_triangles_that_are_drawn(epsilon):
    square = Square(0.5, 0.5, epsilon)
    entering, _ = by_hand(*grid(0.5, 0.5, epsilon))
    lower = np.minimum(entering.min(axis=(1, 2)), 0)
    upper = np.maximum(entering.max(axis=(1, 2)), 0)
    bias = by_hand(0, 0)[0]
    weights = np.column_stack([by_hand(1, 0)[0] - bias, by_hand(0, 1)[0] - bias])
    chord = upper / (upper - lower)
    rows = np.block([[weights, -np.eye(4)], [-chord[:, None] * weights, np.eye(4)]])
    ranges = [(0.5 - epsilon, 0.5 + epsilon)] * 2 + [(0, None)] * 4
    best = linprog([0, 0, -2, 2, -1, -1], rows, [*-bias, *chord * (bias - lower)], bounds=ranges)
    assert square.whole.lowest == pytest.approx(1.2 + best.fun, abs=0.01)
