"""What is known of one series or fault, and the equations that follow from it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import logsumexp

from strataflow.structure.geometry import UP, in_plane
from strataflow.structure.kernels.equations import SHARED, Equations, Kind, Sites, along, on_contacts, projected
from strataflow.structure.kernels.layer import Body
from strataflow.structure.observations import VECTOR

HANGING = np.array([1e-3, 1e-6, 1])  # up; a vertical fault's hanging wall is taken as its east, or else north, side
STEEP = 0.5  # the cosine of a steep dip
LEAST_FACING = 0.1  # the cosine to `up` that every bed must reach for contacts to count as heights along it


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-300)


def facing(normals: np.ndarray) -> np.ndarray:
    """The direction in which the beds young: straight up if they are flat on the whole, else their mean normal.

    Where some limbs stand on end to that, it is the direction that crosses all limbs best, which lies in the axial
    plane of overturned folds.
    """
    mean = unit_vectors(normals.sum(axis=0))
    mean = UP if mean[2] > 0.95 else mean
    if (normals @ mean).min() > LEAST_FACING:
        return mean
    best = unit_vectors(minimize(lambda way: logsumexp(-20 * normals @ unit_vectors(way)), mean).x)
    return best if (normals @ best).min() > LEAST_FACING else mean


@dataclass(frozen=True)
class Directions:
    """Rows of `Constraints.directions`, with Eq. 8 for each."""

    table: pd.DataFrame
    centres: Sites  # (rows,)
    ring: Sites  # the sites that the gradients read
    gradients: sparse.csr_array  # (3 * rows, ring)
    owners: np.ndarray  # (ring,): the row that each site serves

    @property
    def normals(self) -> np.ndarray:
        return self.table.loc[self.table.cosine == 1, VECTOR].to_numpy()

    def equations(self, younging: np.ndarray, contacts: np.ndarray) -> Equations:
        """Eq. 11, made linear about the `younging` (rows, 3) of an earlier fit. A row feels its `contacts`' relief."""
        vectors, cosines = self.table[VECTOR].to_numpy(), self.table.cosine.to_numpy()
        is_normal = cosines == 1
        younging = np.where(is_normal[:, None], vectors, younging)
        strikes, dips = in_plane(younging)
        slopes = projected(self.gradients, younging)
        ring = self.ring.reading(contacts[self.owners])

        def rows(kind: Kind, towards: np.ndarray, which: np.ndarray, target: float = 0) -> Equations:
            x, y, z = self.centres.coordinates[which].T
            terms, rate = projected(self.gradients, towards)[which], [] if target else [slopes[which]]
            weights = self.table.weight.to_numpy()[which]
            return Equations.of(kind, ring, terms, rate, x=x, y=y, z=z, target=target, weight=weights)

        # v . gradient = cosine * |gradient|, and |gradient| is nearly younging . gradient.
        oblique = rows(Kind.DIRECTION, vectors - cosines[:, None] * younging, ~is_normal)
        planar = [rows(Kind.DIRECTION, tangents, is_normal) for tangents in (strikes, dips)]
        return Equations.stack([rows(Kind.SCALE, younging, is_normal, target=1), *planar, oblique])


@dataclass(frozen=True)
class Evidence:
    contacts: Sites
    contact_count: int
    contact_weights: np.ndarray
    contact_variances: np.ndarray  # of position, where a contact is only bracketed by unit points
    directions: Directions
    signed: Sites  # where a level's sign is known
    signs: np.ndarray
    others: list[Equations] = field(default_factory=list)  # plunges and stated throws
    closed: bool = False
    sheet: bool = False

    def _about_their_means(self) -> np.ndarray:
        points = pd.DataFrame(self.contacts.coordinates)
        return (points - points.groupby(self.contacts.contact).transform("mean")).to_numpy()

    def _up(self) -> np.ndarray:
        """From the normals; without any, straight up, unless the contacts lie in steep planes."""
        if np.linalg.norm(mean := self.directions.normals.sum(axis=0)) > 1e-6:
            return unit_vectors(mean) if self.sheet else facing(self.directions.normals)
        within = self._about_their_means()
        if len(within) < self.contact_count + 2:
            return UP
        normal = eigh(within.T @ within + 1e-9 * (np.eye(3) - np.outer(UP, UP)))[1][:, 0]
        if self.contact_count == 1:
            # One contact drawn on a vertical section also lies in a plane, which is not its own.
            steep = self.sheet or 0.05 < abs(normal[2]) < STEEP
            return normal * np.sign(normal @ HANGING) if steep else UP
        heights = self.contacts.coordinates @ normal
        steep = abs(normal[2]) < STEEP and heights.std() > 2 * (within @ normal).std() + 1e-6
        return -normal * np.sign(np.cov(heights, self.contacts.contact)[0, 1]) if steep else UP

    def body(self) -> Body:
        up, within, faults = self._up(), self._about_their_means(), self.contacts.sides.shape[1]
        if self.closed:
            radius = max(float(np.linalg.norm(within, axis=1).mean()), 1e-2)
            return Body(1, faults, UP, radius, closed=True, size=2 * radius)
        across = within @ np.column_stack(in_plane(up[None])).reshape(2, 3).T
        strays = within @ up - across @ np.linalg.lstsq(across, within @ up)[0]
        from_contacts = np.sqrt((strays**2).sum() / max(len(strays) - self.contact_count - 2, 1))
        # A handful of contacts fit a plane whatever the shape, so they say little of it.
        from_dips = np.linalg.norm(np.cross(self.directions.normals, up), axis=1).sum() / max(
            len(self.directions.normals), 1
        )
        doubt = (0.2 * from_dips + 0.2 * np.ptp(np.append(self.contacts.coordinates @ up, 0))) / (1 + len(strays))
        return Body(self.contact_count, faults, up, max(from_contacts, doubt, 1e-5), sheet=self.sheet)

    def first_younging(self, body: Body, sites: Sites) -> np.ndarray:
        if self.closed:
            return unit_vectors(self.contacts.coordinates.mean(axis=0) + 1e-9 - sites.coordinates)
        return np.tile(body.up, (len(sites), 1))

    def equations(self, body: Body, younging: np.ndarray, nearest_contacts: np.ndarray) -> Equations:
        """Given, at each of the directions, the `younging` of an earlier fit and the contact that is nearest."""
        normals = self.directions.normals
        upright = not self.closed and (self.sheet or bool((normals @ body.up > LEAST_FACING).all()))
        columns = {"weight": self.contact_weights, "variance": self.contact_variances}
        parts = [*self.others]
        if len(self.contacts):
            parts.append(on_contacts(self.contacts, body.up[None] if upright else np.eye(3), **columns))
        if len(self.directions.table):
            parts.append(self.directions.equations(younging, nearest_contacts))
        if len(normals) < 4:  # too few to set the field's scale, or its sense
            places = self.contacts if len(self.contacts) else self.directions.centres
            some = places[np.unique(np.linspace(0, len(places) - 1, 12).astype(int))].reading(SHARED)
            parts.append(along(Kind.SCALE, some, self.first_younging(body, some), target=1.0))
        return Equations.join(parts)
