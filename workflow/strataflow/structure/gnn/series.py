"""What the observations say about each series' field: its iso-values, and whether anything fixes it."""

import numpy as np

from strataflow.errors import InputError
from strataflow.structure.constraints import Constraints


def _observed(constraints: Constraints) -> dict[int, list[int]]:
    """Each series' contacts that have points, youngest first."""
    observed: dict[int, list[int]] = {}
    for index in np.unique(constraints.contacts.contact):
        observed.setdefault(constraints.stratigraphy.contacts[index].series, []).append(int(index))
    return observed


def constrained_series(constraints: Constraints) -> set[int]:
    return set(_observed(constraints)) | set(constraints.directions.series)


def folded_series(constraints: Constraints) -> list[int]:
    """The series that a plunge applies to: those of beds."""
    intruded = {contact.series for contact in constraints.stratigraphy.contacts if contact.kind == "intrusion"}
    return sorted(constrained_series(constraints) - intruded)


def iso_values(constraints: Constraints) -> np.ndarray:
    """Eq. 5: each contact's value, evenly from 1 down to -1 within its series. NaN for a contact without points."""
    values = np.full(len(constraints.stratigraphy.contacts), np.nan)
    for contacts in _observed(constraints).values():
        values[contacts] = np.interp(contacts, [contacts[0], contacts[-1]], [1, -1]) if len(contacts) > 1 else 0
    return values


def upright_contacts(constraints: Constraints) -> list[int]:
    """Contacts that are the only one observed in their series, which has no dip with a polarity.

    A constant field would fit them, so their beds are taken to be upright: there, the field rises with z at rate 1.
    """
    directions = constraints.directions
    polarised = set(directions.series[directions.kind != "tangent"])
    lone = [found[0] for series, found in _observed(constraints).items() if len(found) == 1 and series not in polarised]
    for contact in (constraints.stratigraphy.contacts[index] for index in lone):
        if contact.kind == "intrusion":
            raise InputError(
                f"The paper's networks cannot tell the inside of '{contact.name}' from its outside. "
                "Give an orientation on its margin, or use `recipe: default`."
            )
    return lone
