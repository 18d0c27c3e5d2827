"""The network around one digit as a linear program, solved by HiGHS.

Each neuron's value is split into an on part and an off part: value = on - off, and the ReLU passes
the on part. In the network one of the two is always 0. The program asks only that
`on / most_on + off / most_off <= 1`, which is the best that lines can do (Ehlers, 2017).
"""

from typing import NamedTuple

import numpy as np

from fooled.core.extras import needs_extra
from fooled.core.network import Floats, Integers
from fooled.core.proofs.crown import Relaxation

with needs_extra("exact"):
    import highspy

# The solver may stop once its bound is this far above 0: the rest is of no interest.
ENOUGH = 1e-4


class Solution(NamedTuple):
    """A checked lower bound, and the image at which the solver found the lowest value.

    For each pair, `parts` has the on and the off part there, and `scores` how far the bound would
    rise, at a guess, if one of them were 0. The score is -1 where one of them is 0 already.
    """

    lowest: float
    image: Floats
    parts: Floats
    scores: Floats


class Program:
    """The unknowns are columns, each with a range. Rows are sums of them, each with a range too."""

    def __init__(self, relaxation: Relaxation) -> None:
        self.relaxation = relaxation
        self.lower = self.upper = self.row_lower = self.row_upper = self.entries = np.empty(0)
        self.rows = self.columns = np.empty(0, np.int32)
        # The on and off columns of each ReLU that can be either.
        self.pairs = np.empty((0, 2), np.int32)
        self.pixels = self._add_columns(relaxation.box.lower[0], relaxation.box.upper[0])
        self.last_inputs = self.pixels
        for depth in range(len(relaxation.layers) - 1):
            self._add_layer(depth)
        most = self.upper[self.pairs]
        ratios = most[:, ::-1] / most.sum(axis=1, keepdims=True)
        self.triangles = self._add_rows(self.pairs, ratios, 0 * most[:, 0], (ratios * most)[:, 0])
        self.solver = self._solver()

    def ask(self, coefficients: Floats) -> None:
        """From now on, look for the lowest value of `coefficients @ scores`."""
        weight, bias = self.relaxation.layers[-1]
        self.cost = np.zeros(len(self.lower))
        self.cost[self.last_inputs] = coefficients @ weight
        self.offset = coefficients @ bias - np.abs(coefficients) @ self.relaxation.rounding[-1][0]
        self.solver.changeColsCost(len(self.cost), np.arange(len(self.cost)), self.cost)
        self.solver.changeObjectiveOffset(self.offset)

    def solve(self, zeros: list[int], seconds: float) -> Solution | None:
        """Solve with the columns `zeros` held at 0. None if the solver gave up."""
        solver, parts, upper = self.solver, self.pairs.ravel(), self.upper.copy()
        upper[zeros] = 0
        solver.changeColsBounds(len(parts), parts, self.lower[parts], upper[parts])
        solver.setOptionValue("time_limit", solver.getRunTime() + seconds)
        solver.run()
        solution = solver.getSolution()
        point, duals = np.array(solution.col_value), np.array(solution.row_dual)
        if not solution.dual_valid or len(duals) != len(self.row_lower):
            return None
        lowest = self.offset + self._checked(self.cost, duals, upper)
        if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
            # Duals by which even 0 is above 0 show that no image belongs to this case.
            ray = np.array(solver.getDualRay()[-1])  # type: ignore[attr-defined]
            lowest = np.inf if self._checked(0 * self.cost, ray, upper) > 0 else lowest
        both_in_use = np.minimum(point, upper)[self.pairs].min(axis=1) > 0
        scores = np.where(both_in_use, np.abs(duals * self.row_upper)[self.triangles], -1)
        return Solution(lowest, point[self.pixels], point[self.pairs], scores)

    def _checked(self, cost: Floats, duals: Floats, upper: Floats) -> float:
        """A lower bound on `cost @ point` that holds for any duals, however wrong the solver is.

        cost @ point = duals @ (the rows' sums) + rest @ point, and each term of that is lowest at
        one end of its range (Neumaier and Shcherbina, 2004).
        """
        rest = cost - np.bincount(self.columns, duals[self.rows] * self.entries, len(cost))
        by_rows = np.minimum(duals * self.row_lower, duals * self.row_upper)
        by_columns = np.minimum(rest * self.lower, rest * upper)
        terms = np.concatenate([by_rows, by_columns])
        return terms.sum() - 1e-10 * np.abs(terms).sum()  # less what float64 may have rounded

    def _add_layer(self, depth: int) -> None:
        weight, bias = self.relaxation.layers[depth]
        values, rounding = self.relaxation.values[depth], self.relaxation.rounding[depth][0]
        lower, upper = values.lower[0], values.upper[0]
        on = self._add_columns(np.maximum(lower, 0), np.maximum(upper, 0))
        off = self._add_columns(np.maximum(-upper, 0), np.maximum(-lower, 0))
        # on - off - weight @ inputs = bias, give or take rounding. Neurons always off need no row.
        columns = np.column_stack([np.broadcast_to(self.last_inputs, weight.shape), on, off])
        entries = np.column_stack([-weight, np.ones(len(bias)), -np.ones(len(bias))])
        live = upper > 0
        self._add_rows(
            columns[live], entries[live], (bias - rounding)[live], (bias + rounding)[live]
        )
        self.pairs = np.concatenate([self.pairs, np.column_stack([on, off])[live & (lower < 0)]])
        self.last_inputs = on

    def _add_columns(self, lower: Floats, upper: Floats) -> Integers:
        new = len(self.lower) + np.arange(len(lower), dtype=np.int32)
        self.lower, self.upper = np.append(self.lower, lower), np.append(self.upper, upper)
        return new

    def _add_rows(
        self, columns: Integers, entries: Floats, lower: Floats, upper: Floats
    ) -> Integers:
        new = len(self.row_lower) + np.arange(len(lower), dtype=np.int32)
        needed = (entries != 0) & (self.upper[columns] > 0)
        self.rows = np.append(self.rows, new.repeat(needed.sum(axis=1)))
        self.columns = np.append(self.columns, columns[needed])
        self.entries = np.append(self.entries, entries[needed])
        self.row_lower = np.append(self.row_lower, lower)
        self.row_upper = np.append(self.row_upper, upper)
        return new

    def _solver(self) -> highspy.Highs:
        solver = highspy.Highs()
        solver.silent()
        # Each solve starts from where the last one ended, which presolving would throw away.
        solver.setOptionValue("presolve", "off")
        solver.setOptionValue("objective_bound", ENOUGH)
        solver.addVars(len(self.lower), self.lower, self.upper)
        starts = np.searchsorted(self.rows, np.arange(len(self.row_lower)))
        ranges = len(starts), self.row_lower, self.row_upper
        solver.addRows(*ranges, len(self.entries), starts, self.columns, self.entries)
        return solver
