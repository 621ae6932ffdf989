"""From a model's settings to its checked observations."""

import numpy as np
import pandas as pd

from strataflow.structure.inputs.settings import FaultSettings, InputSettings
from strataflow.structure.observations import XYZ, Observations, table_of
from strataflow.structure.stratigraphy import Stratigraphy


def read_observations(settings: InputSettings) -> Observations:
    contacts = pd.read_csv(settings.contacts)
    order = Stratigraphy.of(
        settings.stratigraphy,
        settings.contacts_mark,
        set(contacts.unit),
        settings.unconformities,
        settings.onlaps,
        settings.intrusions,
    )
    contacts["contact"] = contacts.unit.map({c.name: i for i, c in enumerate(order.contacts)})
    tables = {"contacts": contacts}
    names = []
    if settings.orientations:
        p = pd.read_csv(settings.orientations)
        a, d, s = np.radians(p.dip_direction), np.radians(p.dip), p.get("polarity", 1)
        near = [np.linalg.norm(contacts[XYZ].to_numpy() - x, axis=1).argmin() for x in p[XYZ].to_numpy()]
        series = (
            [order.series_of_unit(order.units.index(u)) for u in p.unit]
            if "unit" in p
            else [order.contacts[contacts.contact[i]].series for i in near]
        )
        tables["planes"] = p.assign(
            vx=s * np.sin(d) * np.sin(a), vy=s * np.sin(d) * np.cos(a), vz=s * np.cos(d), polarised=True, series=series
        )
    if settings.units:
        u = pd.read_csv(settings.units)
        tables["units"] = u.assign(unit=u.unit.map(order.units.index))
    if settings.faults:
        f = pd.read_csv(settings.faults)
        names = sorted(set(f.fault))
        tables["faults"] = f.assign(fault=f.fault.map(names.index), vx=np.nan, vy=np.nan, vz=np.nan)
    return Observations(
        order,
        np.array(settings.bounds),
        **{k: table_of(k, t) for k, t in tables.items()},
        fault_settings={n: settings.fault_settings.get(n, FaultSettings()) for n in names},
    )
