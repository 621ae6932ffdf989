"""Constraints as linear equations in the field's values at nodes, so that a read-out can be solved in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd
from scipy import sparse

SHARED = -1  # the `contact` of a site that sees only the field of the whole series
STEP = 1e-3  # of finite differences, in normalised units


class Kind(IntEnum):
    """Each kind of equation has a noise level of its own."""

    SCALE = 0  # the gradient along the younging direction is about 1: beds keep their thickness. Not an observation
    CONTACT = 1  # Eq. 6
    DIRECTION = 2  # Eq. 11, linearised
    PLUNGE = 3
    STATED = 4  # holds as given, within `variance`


@dataclass(frozen=True)
class Sites:
    """Places where the network is read."""

    coordinates: np.ndarray  # (sites, 3), normalised
    sides: np.ndarray  # (sites, faults)
    contact: np.ndarray  # (sites,): whose level is read, counted within the series, or SHARED
    cover: np.ndarray  # (sites,): how far the base of the series above strays from a plane here

    @classmethod
    def at(cls, coordinates: np.ndarray, sides: np.ndarray, contact: np.ndarray | int = SHARED) -> "Sites":
        return cls(coordinates, sides.astype(float), np.zeros(len(sides), int), np.zeros(len(sides))).reading(contact)

    def reading(self, contact: np.ndarray | int) -> "Sites":
        return replace(self, contact=np.broadcast_to(contact, len(self)).astype(int))

    def __len__(self) -> int:
        return len(self.contact)

    def __getitem__(self, index: np.ndarray | slice) -> "Sites":
        return Sites(self.coordinates[index], self.sides[index], self.contact[index], self.cover[index])

    def between(self, corners: np.ndarray, weights: np.ndarray) -> "Sites":
        """Weighted means of these sites; `corners` and `weights` are (new sites, corners)."""
        coordinates, sides, cover = (
            np.einsum("nc,nc...->n...", weights, values[corners])
            for values in (self.coordinates, self.sides, self.cover)
        )
        return Sites(coordinates, sides, self.contact[corners[:, 0]], cover)

    def moved(self, offsets: np.ndarray) -> "Sites":
        return replace(self, coordinates=self.coordinates + offsets)

    @staticmethod
    def join(parts: Sequence["Sites"]) -> "Sites":
        columns = zip(*((part.coordinates, part.sides, part.contact, part.cover) for part in parts), strict=True)
        return Sites(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Equations:
    """`terms @ (values at sites) = rows.target`, give or take the noise of `rows.kind` over `rows.weight`.

    `slopes @ values` is each row's rate of change across the bedding, which turns its misfit into a length or an angle.
    Other columns of `rows`: x, y, z (normalised), `variance` (known, on top of the learned noise) and `contact`.
    """

    sites: Sites
    terms: sparse.csr_array  # (rows, sites)
    slopes: sparse.csr_array  # (3 * rows, sites): three for the gradient, one if the younging is known, or none
    rows: pd.DataFrame

    @classmethod
    def of(
        cls,
        kind: Kind,
        sites: Sites,
        terms: sparse.sparray,
        slopes: Sequence[sparse.sparray] = (),
        **columns: np.ndarray | float,
    ) -> "Equations":
        terms = sparse.csr_array(terms)
        blocks = [*slopes, *[sparse.csr_array(terms.shape)] * (3 - len(slopes))]
        by_row = np.arange(3 * terms.shape[0]).reshape(3, -1).T.ravel()
        first = sites[terms.indices[terms.indptr[:-1]]]
        defaults = {"kind": int(kind), "contact": first.contact, "target": 0.0, "weight": 1.0, "variance": 0.0}
        rows = pd.DataFrame(first.coordinates, columns=["x", "y", "z"]).assign(**defaults | columns)
        return cls(sites, terms, sparse.vstack(blocks, "csr")[by_row], rows)

    def __len__(self) -> int:
        return len(self.rows)

    def with_variances(self, variances: np.ndarray) -> "Equations":
        return replace(self, rows=self.rows.assign(variance=variances))

    def __getitem__(self, rows: np.ndarray) -> "Equations":
        """Those rows, and only the sites that they use."""
        terms, slopes = self.terms[rows], self.slopes[(3 * rows[:, None] + np.arange(3)).ravel()]
        used = np.union1d(terms.indices, slopes.indices)
        terms, slopes = (
            sparse.csr_array((m.data, np.searchsorted(used, m.indices), m.indptr), shape=(m.shape[0], len(used)))
            for m in (terms, slopes)
        )
        return Equations(self.sites[used], terms, slopes, self.rows.iloc[rows].reset_index(drop=True))

    @staticmethod
    def stack(parts: Sequence["Equations"]) -> "Equations":
        """Equations that are all on the same sites."""
        terms, slopes = sparse.vstack([p.terms for p in parts], "csr"), sparse.vstack([p.slopes for p in parts], "csr")
        return Equations(parts[0].sites, terms, slopes, pd.concat([part.rows for part in parts], ignore_index=True))

    @staticmethod
    def join(parts: Sequence["Equations"]) -> "Equations":
        """Equations that each have sites of their own."""
        parts = [part for part in parts if len(part)]
        return Equations(
            Sites.join([part.sites for part in parts]),
            sparse.block_diag([part.terms for part in parts], "csr"),
            sparse.block_diag([part.slopes for part in parts], "csr"),
            pd.concat([part.rows for part in parts], ignore_index=True),
        )


def combined(count: int, *factors: float) -> sparse.csr_array:
    """Rows that each add up `factors` times the sites `i`, `count + i`, `2 * count + i` and so on."""
    matrix = sparse.kron([factors], sparse.eye_array(count), "csr")
    matrix.eliminate_zeros()
    return matrix


def on_contacts(sites: Sites, axes: np.ndarray, **columns: np.ndarray | float) -> Equations:
    """Each site's level is zero. Slopes are taken along `axes`: (1, 3) if up is younger everywhere, or else (3, 3)."""
    moved, (own, *others) = [sites.moved(STEP * axis) for axis in axes], np.eye(1 + len(axes))
    slopes = [combined(len(sites), *(other - own) / STEP) for other in others]
    return Equations.of(Kind.CONTACT, Sites.join([sites, *moved]), combined(len(sites), *own), slopes, **columns)


def along(kind: Kind, sites: Sites, vectors: np.ndarray, **columns: np.ndarray | float) -> Equations:
    """The field's rate of change along `vectors` (sites, 3)."""
    ends = Sites.join([sites.moved(-STEP / 2 * vectors), sites.moved(STEP / 2 * vectors)])
    return Equations.of(kind, ends, combined(len(sites), -1 / STEP, 1 / STEP), (), **columns)


def projected(gradients: sparse.csr_array, vectors: np.ndarray) -> sparse.csr_array:
    """From Eq. 8's matrix (3 * rows, nodes), the rate of change along each row's vector."""
    count = len(vectors)
    dots = sparse.csr_array((vectors.ravel(), np.arange(3 * count), 3 * np.arange(count + 1)), shape=(count, 3 * count))
    return dots @ gradients
