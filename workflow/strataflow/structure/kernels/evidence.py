"""What is known of one series or fault, and the equations that follow from it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import eigh

from strataflow.structure.constraints import in_plane
from strataflow.structure.kernels.equations import SHARED, Equations, Kind, Sites, along, on_contacts, projected
from strataflow.structure.kernels.layer import Body
from strataflow.structure.observations import VECTOR

UP = np.array([0.0, 0.0, 1.0])
STEEP = 0.5  # the cosine to `up` below which a bed is no longer a height above the others


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-300)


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
            terms, rate = projected(self.gradients, towards)[which], None if target else slopes[which]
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
        """The mean of the normals; without any, straight up, unless the contacts lie in steep planes."""
        if np.linalg.norm(mean := self.directions.normals.sum(axis=0)) > 1e-6:
            # Where the beds are flat on the whole, relief is best measured as wells measure it.
            return UP if unit_vectors(mean)[2] > 0.95 and not self.sheet else unit_vectors(mean)
        within = self._about_their_means()
        if len(within) < self.contact_count + 2:
            return UP
        normal = eigh(within.T @ within + 1e-9 * (np.eye(3) - np.outer(UP, UP)))[1][:, 0]
        if self.contact_count == 1:
            # One contact drawn on a vertical section also lies in a plane, which is not its own.
            steep = self.sheet or 0.05 < abs(normal[2]) < STEEP
            return normal * np.sign(normal @ [1e-3, 1e-6, 1]) if steep else UP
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

    def is_layer_cake(self, body: Body) -> bool:
        return not self.closed and (self.sheet or bool((self.directions.normals @ body.up > STEEP).all()))

    def equations(self, at_contacts: np.ndarray, at_directions: np.ndarray, nearest_contacts: np.ndarray) -> Equations:
        """Given the younging direction at the contacts and at the directions, and each direction's contact."""
        columns = {"weight": self.contact_weights, "variance": self.contact_variances}
        parts = [on_contacts(self.contacts, at_contacts, **columns), *self.others]
        if len(self.directions.table):
            parts.append(self.directions.equations(at_directions, nearest_contacts))
        if len(self.directions.normals) < 4:  # too few to set the field's scale, or its sense
            places, younging = (
                (self.contacts, at_contacts) if len(self.contacts) else (self.directions.centres, at_directions)
            )
            some = np.unique(np.linspace(0, len(places) - 1, 12).astype(int))
            parts.append(along(Kind.SCALE, places[some].reading(SHARED), younging[some], target=1.0))
        return Equations.join(parts)
