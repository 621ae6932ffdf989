"""The order of units, and the rules by which their contacts cut one another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["conformable", "erosion", "onlap", "intrusion"]
ABOVE, BELOW = "(above)", "(below)"


@dataclass(frozen=True)
class Contact:
    name: str
    kind: Kind
    series: int  # contacts of one series share a scalar field; the youngest series is 0


@dataclass(frozen=True)
class Stratigraphy:
    """Units, youngest first. Contact `i` bounds unit `i`: it is the unit's base, or an intrusion's margin.

    Data on the top of the youngest unit, or the base of the oldest, imply one more unit, named ABOVE or BELOW.
    """

    units: tuple[str, ...]
    contacts: tuple[Contact, ...]
    # Pairs of units between which no contact can be placed. The first was seen, and takes the room of both.
    stand_ins: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(
        cls,
        units: Sequence[str],
        mark: Literal["base", "top"] = "base",
        observed: Collection[str] = (),
        unconformities: Collection[str] = (),
        onlaps: Collection[str] = (),
        intrusions: Collection[str] = (),
    ) -> "Stratigraphy":
        """From the config's keys. `observed` are the names that the contacts' table uses."""
        names = list(units)
        beds = [name for name in names if name not in intrusions]
        if beds and mark == "top" and beds[0] in observed:
            names.insert(names.index(beds[0]), ABOVE)
        if names[-1] in intrusions or (mark == "base" and names[-1] in observed):
            names.append(BELOW)
        contacts: list[Contact] = []
        bed_series = None  # the series that the next older bed would continue; an intrusion does not interrupt it
        for index, unit in enumerate(names[:-1]):
            new_series = 1 + max((contact.series for contact in contacts), default=-1)
            if unit in intrusions:
                contacts.append(Contact(unit, "intrusion", new_series))
                continue
            name = unit if mark == "base" else next(older for older in names[index + 1 :] if older not in intrusions)
            kind: Kind = "erosion" if name in unconformities else "onlap" if name in onlaps else "conformable"
            # An erosion surface closes the series above it. An onlapped surface opens the series below it.
            series = new_series if bed_series is None or kind == "onlap" else bed_series
            contacts.append(Contact(name, kind, series))
            bed_series = None if kind == "erosion" else series
        return cls(tuple(names), tuple(contacts))

    @property
    def series_count(self) -> int:
        return 1 + max((contact.series for contact in self.contacts), default=0)

    def series_of_unit(self, unit: int) -> int:
        """The series whose field the bedding of `unit` follows, or -1 if none does (below the last erosion surface)."""
        if unit < len(self.contacts) and self.contacts[unit].kind != "onlap":
            return self.contacts[unit].series
        top = next((contact for contact in self.contacts[:unit][::-1] if contact.kind != "intrusion"), None)
        return top.series if top and top.kind != "erosion" else -1

    @property
    def unit_series(self) -> np.ndarray:
        """`series_of_unit` for all of them."""
        return np.array([self.series_of_unit(unit) for unit in range(len(self.units))])

    def user_index(self, units: np.ndarray) -> np.ndarray:
        """Indices into the config's `stratigraphy`, with -1 for rock above or below it."""
        listed = np.array([name not in (ABOVE, BELOW) for name in self.units])
        return np.where(listed, np.cumsum(listed) - 1, -1)[units]

    def claims(self, levels: np.ndarray, otherwise: np.ndarray | float = -1, oldest: float = 1) -> np.ndarray:
        """Each unit's claim (points, units) on points with these `levels` (points, contacts): the first above 0 wins.

        `otherwise` stands for a level that is NaN, and `oldest` is the claim of the last unit.
        """
        claims = np.full((len(levels), len(self.units)), oldest, np.result_type(levels, otherwise))
        claims[:, :-1] = np.where(np.isnan(levels), otherwise, levels)
        for index in range(len(self.contacts)):
            for floor in self.floors(index):
                claims[:, index] = np.fmin(claims[:, index], levels[:, floor])
        for seen, unseen in self.stand_ins:
            claims[:, seen] = np.where(np.isnan(levels[:, seen]), claims[:, unseen], claims[:, seen])
        return claims

    def unit_at(self, levels: np.ndarray) -> np.ndarray:
        """The unit at each point, from `levels` (points, contacts): the youngest unit that claims the point."""
        return (self.claims(levels) > 0).argmax(axis=1)

    def base_of(self, unit: int) -> int:
        """The contact that bounds a unit in the model."""
        return dict(self.stand_ins).get(unit, unit)

    def floors(self, index: int) -> list[int]:
        """The older contacts that contact `index` ends against: erosion surfaces and onlapped surfaces."""
        if self.contacts[index].kind != "conformable":
            return []
        older = range(index + 1, len(self.contacts))
        return [other for other in older if self.contacts[other].kind in ("erosion", "onlap")][:1]
