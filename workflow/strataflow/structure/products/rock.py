"""The rock at sampled points: its unit, and how sure the model is of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from strataflow.structure.bands import unit_probabilities
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.structure.volume import entropy_of

TIE = 1e-3  # logits this close are equal but for rounding, and the older unit keeps the point


@dataclass(frozen=True)
class Rock:
    stratigraphy: Stratigraphy
    values: dict[str, np.ndarray]  # sampled `levels`, `spreads` and `sides` where the model has them, and `logits`

    @cached_property
    def levels(self) -> np.ndarray:
        shape = len(self.values["inside"]), len(self.stratigraphy.contacts)
        return self.values["levels"] if "levels" in self.values else np.full(shape, np.nan)

    @cached_property
    def claims(self) -> np.ndarray:
        """`Stratigraphy.unit_at` in a form that can be contoured: (points, units), and the first positive one wins.

        A unit whose contact has no level claims the points where it is likelier than every older unit.
        """
        logits = self.values["logits"]
        leads = logits[:, :-1] - np.maximum.accumulate(logits[:, :0:-1], axis=1)[:, ::-1] - TIE
        return self.stratigraphy.claims(self.levels, leads)

    @cached_property
    def units(self) -> np.ndarray:
        """Indices into the stratigraphy's units; -1 outside the model."""
        return np.where(self.values["inside"], (self.claims > 0).argmax(axis=1), -1)

    @cached_property
    def scores(self) -> np.ndarray:
        """Each contact's distance in its standard deviations (points, contacts); NaN where there is no spread."""
        if "spreads" not in self.values:
            return np.full_like(self.levels, np.nan)
        return self.levels / np.maximum(self.values["slopes"] * self.values["spreads"], 1e-30)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(points, units): from the spreads, as if all contacts moved together, or else from the logits."""
        if "spreads" not in self.values:
            return softmax(self.values["logits"], axis=1)
        chances = unit_probabilities(self.scores, self.stratigraphy, np.where(self.claims[:, :-1] > 0, np.inf, -np.inf))
        return np.where(self.values["inside"][:, None], chances, np.nan)

    @property
    def entropy(self) -> np.ndarray:
        """In bits: 0 where the unit is certain, and 1 where two are equally likely."""
        return entropy_of(self.probabilities)

    def removed(self, index: int) -> np.ndarray:
        """Where contact `index` was eroded, intruded or never laid down."""
        contacts, floors = self.stratigraphy.contacts, self.stratigraphy.floors(index)
        cutting = [other for other in range(index) if contacts[other].kind in ("erosion", "intrusion")]
        return np.any(np.column_stack([self.levels[:, cutting] > 0, self.levels[:, floors] <= 0]), axis=1)
