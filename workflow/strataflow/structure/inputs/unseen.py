"""Units of the stratigraphy that no data bound, such as those below the deepest hole."""

import logging
from dataclasses import replace

from strataflow.errors import listed
from strataflow.structure.stratigraphy import ABOVE, BELOW, Stratigraphy

logger = logging.getLogger(__name__)


def with_stand_ins(order: Stratigraphy, contacts: set[int], sampled: set[int]) -> Stratigraphy:
    """Of beds that nothing separates, one gets the room. `contacts` are those with points, and `sampled` the units."""
    intrusions = {index for index, contact in enumerate(order.contacts) if contact.kind == "intrusion"}
    beds = [unit for unit in range(len(order.units)) if unit not in intrusions]
    placed = contacts | {unit for unit in sampled if unit < max(sampled)}
    named = {order.contacts[index].name for index in contacts}
    stand_ins, roomless, together = [], sorted(intrusions - placed), []
    for bed in beds:
        together.append(bed)
        if bed in placed or bed == beds[-1]:
            # The one with unit points; or that names a contact; or else the one next to a contact that was seen.
            beside = together[-1] if bed in placed else together[0]
            seen = max(together, key=lambda unit: (unit in sampled, order.units[unit] in named, unit == beside))
            stand_ins += [(seen, bed)] * (seen != bed)
            roomless += [unit for unit in together if unit != seen]
            together = []
    if names := [order.units[unit] for unit in sorted(roomless) if order.units[unit] not in (ABOVE, BELOW)]:
        logger.warning(
            "No contacts or unit points show where %s would lie, so the model has none of it.", listed(names)
        )
    return replace(order, stand_ins=tuple(stand_ins))
