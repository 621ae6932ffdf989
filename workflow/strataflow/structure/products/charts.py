"""Loss curves, histograms of misfits and the stereonet."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from strataflow.structure.products.drawing import DPI, INK, axes_at, set_title, sheet, symbol
from strataflow.structure.products.kent import Kent, trend_and_plunge

BLUE, RED = "#3f6f9f", "#c0392b"
_KINDS = {"contact": "Contacts", "withheld": "Withheld contacts", "plane": "Dips", "line": "Lines", "fault": "Faults"}


def loss_curves(losses: pd.DataFrame) -> Figure:
    curves = losses.set_index("epoch")
    figure = sheet(6, 3.4, [symbol(name, color=f"C{n}", linestyle="-") for n, name in enumerate(curves)])
    axes = axes_at(figure, 0.85, 0.5, 5.1, 2.55)
    # Losses fall by decades, but a log-likelihood may be negative. Log ticks would load the formula parser.
    logarithmic = bool((curves.fillna(0) >= 0).all(axis=None) and (curves > 0).any(axis=None))
    heights = np.log10(curves.where(curves > 0)) if logarithmic else curves
    axes.plot(curves.index, heights.to_numpy(), linewidth=1.2, marker="o" if len(curves) < 30 else "", markersize=3)
    if logarithmic:
        axes.yaxis.set(major_locator=MaxNLocator(6, integer=True), major_formatter=FuncFormatter(_power_of_ten))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Epoch", ylabel="Loss")
    set_title(axes, "Training")
    return figure


def _power_of_ten(exponent: float, _: int) -> str:
    return f"{float(f'{10**exponent:.3g}'):g}"


def misfit_histograms(misfits: pd.DataFrame) -> Figure | None:
    kinds = list(misfits[misfits.kind.isin(_KINDS) & misfits.misfit.notna()].groupby("kind", sort=False))
    if not kinds:
        return None
    figure = Figure((3.6 * len(kinds) + 0.2, 3), DPI)
    for place, (kind, rows) in enumerate(kinds):
        axes, measure = axes_at(figure, 0.7 + 3.6 * place, 0.5, 2.9, 2.15), rows.measure.iloc[0]
        axes.stairs(*np.histogram(rows.misfit, min(40, 8 + len(rows) // 6)), fill=True, color=BLUE)
        sense = ", + on the younger side" if kind in ("contact", "withheld") else ""
        axes.set(xlabel=f"Misfit ({measure}{sense})", ylabel="Count" if place == 0 else "")
        axes.locator_params(axis="x", nbins=4)
        axes.locator_params(axis="y", nbins=4, integer=True)
        set_title(axes, f"{_KINDS[str(kind)]}: mean size {rows.misfit.abs().mean():.3g} {measure}")
    return figure


def equal_area(lines: np.ndarray) -> np.ndarray:
    """Unit vectors (..., 3) on a lower-hemisphere Schmidt net of radius 1, as east and north."""
    return np.where(lines[..., 2:] > 0, -1, 1) * lines[..., :2] / np.sqrt(1 + np.abs(lines[..., 2:]))


def _graticule(axes: Axes) -> None:
    from_north, from_east = np.radians(np.mgrid[0:181:2, 0:181:2])
    ring = np.sin(from_north)
    net = equal_area(np.stack([ring * np.cos(from_east), np.cos(from_north), -ring * np.sin(from_east)], axis=-1))
    axes.add_collection(LineCollection([*net[::5], *net.swapaxes(0, 1)[::5]], colors="#dddddd", linewidths=0.5))
    axes.add_collection(LineCollection([net[:, 0], net[:, -1], [(0, 1), (0, 1.03)]], colors=INK, linewidths=1))
    axes.text(0, 1.05, "N", ha="center")
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
    axes.set_axis_off()


def _density_contours(axes: Axes, fit: Kent) -> None:
    east, north = np.meshgrid(*[np.linspace(-1, 1, 200)] * 2)
    square = east**2 + north**2
    lines = np.stack([east * np.sqrt(2 - square), north * np.sqrt(2 - square), square - 1], axis=-1)
    logs = np.where(square <= 1, np.logaddexp(fit.log_density(lines), fit.log_density(-lines)), np.nan)
    # Equal areas on the net are equal on the sphere, so sorted cells give the levels that hold a share of the poles.
    ranked = np.sort(logs[square <= 1])
    shares = np.exp(ranked - ranked[-1]).cumsum()
    levels = np.unique(ranked[np.searchsorted(shares, shares[-1] * np.array([0.1, 0.5]))])
    axes.contour(east, north, logs, levels, colors=BLUE, linewidths=1, linestyles="-")


def stereonets(fits: dict[str, Kent]) -> Figure:
    legend = [
        symbol("Pole to bedding", marker="o", markerfacecolor=INK, markersize=3.5),
        symbol("Pole, overturned", marker="o", markersize=3.5),
        symbol("Kent fit, 50% and 90%", color=BLUE, linestyle="-", linewidth=1),
        symbol("Best-fitting girdle", color=RED, linestyle="--", linewidth=1),
        symbol("Fold axis", marker="*", color=RED, markerfacecolor=RED, markersize=10),
    ]
    figure = sheet(4.2 * len(fits), 4.8, [*legend])
    for place, (name, fit) in enumerate(fits.items()):
        axes = axes_at(figure, 0.15 + 4.2 * place, 0.5, 3.9, 3.9)
        _graticule(axes)
        _density_contours(axes, fit)
        overturned = fit.poles[:, 2] < 0
        for rows, fill in ((~overturned, INK), (overturned, "white")):
            size = 3.5 if len(fit.poles) < 1000 else 1
            axes.plot(*equal_area(fit.poles[rows]).T, "o", color=INK, mfc=fill, mew=0.6, markersize=size)
        note = "no girdle, so no fold axis"
        if fit.fold_axis is not None:
            strike = np.cross(fit.fold_axis, [1e-9, 0, 1])
            strike /= np.linalg.norm(strike)
            dip, angles = np.cross(fit.fold_axis, strike), np.linspace(0.001, np.pi - 0.001, 90)[:, None]
            axes.plot(*equal_area(np.cos(angles) * strike + np.sin(angles) * dip).T, "--", color=RED, linewidth=1)
            axes.plot(*equal_area(fit.fold_axis), "*", color=RED, markersize=12)
            note = "fold axis plunges {plunge:.0f}° towards {trend:03.0f}°".format(**trend_and_plunge(fit.fold_axis))
        summary = f"{len(fit.poles)} poles; κ = {fit.kappa:,.1f}, β = {fit.beta:,.1f}\n{note}"
        axes.text(0, -1.1, summary, ha="center", va="top")
        set_title(axes, "Equal area, lower hemisphere" if len(fits) == 1 else f"Series of {name}")
    return figure
