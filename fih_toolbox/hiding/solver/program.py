"""An integer program as flat arrays."""

from dataclasses import dataclass

import numpy as np

from fih_toolbox.model.arrays.sets import Array, Sets


@dataclass(frozen=True, eq=False)
class Constraints:
    """For each k: the sum over `variables[k]`, times their `coefficients`, is at least `bounds[k]`."""

    variables: Sets
    coefficients: Array  #: One for each entry of `variables.items`.
    bounds: Array

    @staticmethod
    def at_least(variables: Sets, bounds: Array) -> "Constraints":
        return Constraints(variables, np.ones(len(variables.items)), bounds)

    @staticmethod
    def at_most(variables: Sets, bounds: Array) -> "Constraints":
        return Constraints(variables, -np.ones(len(variables.items)), -bounds)

    @staticmethod
    def join(*parts: "Constraints") -> "Constraints":
        return Constraints(
            Sets.join(*(part.variables for part in parts)),
            np.concatenate([part.coefficients for part in parts]),
            np.concatenate([part.bounds for part in parts]),
        )

    def plus(self, variables: Array, coefficients: Array | float) -> "Constraints":
        """Add one more term to the left of each constraint, such as its slack."""
        ends = self.variables.offsets[1:]
        offsets = self.variables.offsets + np.arange(len(ends) + 1)
        return Constraints(
            Sets(offsets, np.insert(self.variables.items, ends, variables)),
            np.insert(self.coefficients, ends, coefficients),
            self.bounds,
        )

    def met_by(self, values: Array) -> bool:
        sums = self.variables.sums(self.coefficients * values[self.variables.items])
        return bool(np.all(sums >= self.bounds - 1e-9))


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise `costs · x` over integers with `0 <= x <= upper`, within the constraints."""

    costs: Array
    upper: Array
    constraints: Constraints
