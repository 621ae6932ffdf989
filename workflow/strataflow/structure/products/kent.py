"""The Kent (1982) distribution of poles to bedding, and the fold axis that they imply."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from strataflow.structure.observations import VECTOR, Observations

FEWEST_POLES = 5


def trend_and_plunge(line: np.ndarray) -> dict[str, float]:
    east, north, up = -line if line[2] > 0 else line
    trend, plunge = np.degrees([np.arctan2(east, north), np.arctan2(abs(up), np.hypot(east, north))])
    return {"trend": round(float(trend), 2) % 360, "plunge": round(float(plunge), 2)}


def _is_girdle(across: float, along: float, count: int) -> bool:
    """Whether poles with these variances fan out by 5 degrees, and are no round cluster by Mauchly's test."""
    if along <= max(2 * across, np.sin(np.radians(5)) ** 2):
        return False
    return (4 * across * along / (across + along) ** 2) ** ((count - 2) / 2) < 0.05


@dataclass(frozen=True)
class Kent:
    poles: np.ndarray  # (poles, 3), unit vectors towards younger rock
    axes: np.ndarray  # (3, 3), in rows: the mean direction, then the major and the minor axis
    kappa: float  # concentration
    beta: float  # ovalness
    fold_axis: np.ndarray | None  # the pole of the best-fitting girdle; None if the poles form no girdle

    @classmethod
    def fit(cls, poles: np.ndarray, weights: np.ndarray) -> "Kent":
        """Kent's moment estimates, which are close for concentrated poles and approximate for a wide girdle."""
        weights = weights / weights.sum()
        mean, scatter = weights @ poles, (poles.T * weights) @ poles
        spreads, principal = np.linalg.eigh(scatter)
        length = np.linalg.norm(mean)
        direction = mean / length if length > 1e-9 else principal[:, 2]
        across = np.linalg.svd(direction[None])[2][1:]
        (minor, major), turn = np.linalg.eigh(across @ scatter @ across.T)
        # The floor keeps identical poles, such as flat beds, finite.
        wide, narrow = 1 / np.maximum(2 - 2 * length + np.array([1, -1]) * (major - minor), 1e-6)
        axes = np.vstack([direction, turn.T[::-1] @ across])
        fold_axis = principal[:, 0] if _is_girdle(max(spreads[0], 0), spreads[1], len(poles)) else None
        return cls(poles, axes, float(wide + narrow), float(narrow - wide) / 2, fold_axis)

    def log_density(self, directions: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        along, major, minor = np.moveaxis(directions @ self.axes.T, -1, 0)
        return self.kappa * (along - 1) + self.beta * (major**2 - minor**2)

    def figures(self) -> dict[str, Any]:
        return {
            "poles": len(self.poles),
            "kappa": self.kappa,
            "beta": self.beta,
            "ellipticity": 2 * self.beta / self.kappa,
            "mean_pole": trend_and_plunge(self.axes[0]),
            "fold_axis": None if self.fold_axis is None else trend_and_plunge(self.fold_axis),
        }


def _poles(planes: pd.DataFrame) -> np.ndarray:
    """Planes without polarity take the sense that agrees with the others."""
    poles, polarised = planes[VECTOR].to_numpy(), planes.polarised.to_numpy()
    principal = np.linalg.eigh(poles.T @ poles)[1][:, 2]
    sense = poles[polarised].sum(axis=0) if polarised.any() else np.copysign(1, principal[2]) * principal
    return np.where((~polarised & (poles @ sense < 0))[:, None], -poles, poles)


def fit_series(observations: Observations) -> dict[str, Kent]:
    """One fit for each series of beds with enough dips, named by its youngest unit."""
    order, fits = observations.stratigraphy, {}
    intrusive = [contact.series for contact in order.contacts if contact.kind == "intrusion"]
    for series, planes in observations.planes[~observations.planes.series.isin(intrusive)].groupby("series"):
        names = [name for unit, name in enumerate(order.units) if order.series_of_unit(unit) == series]
        if len(planes) >= FEWEST_POLES:
            fits[(names or order.units)[0]] = Kent.fit(_poles(planes), planes.weight.to_numpy())
    return fits


def fold_trend(fits: dict[str, Kent]) -> float | None:
    """Degrees from north of the best-sampled fold axis, unless it is too steep for a vertical profile."""
    folded = [(len(fit.poles), trend_and_plunge(fit.fold_axis)) for fit in fits.values() if fit.fold_axis is not None]
    return max(((count, axis["trend"]) for count, axis in folded if axis["plunge"] < 60), default=(0, None))[1]
