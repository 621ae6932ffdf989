"""Tables of planes and lines, from their angles or components to unit vectors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from strataflow.errors import InputError, listed
from strataflow.structure.geometry import line_of, normal_of
from strataflow.structure.inputs.rows import about, refuse, warn
from strataflow.structure.inputs.settings import Facing
from strataflow.structure.observations import VECTOR
from strataflow.tables import Column

AGREEMENT = 5  # degrees by which two statements of one plane may differ
COMPONENTS = [
    Column(f"v{axis}", "number", tuple(form + axis for form in ("n", "g", "normal", "orient", "pole", "t")), False)
    for axis in "xyz"
]
PLANE = [
    Column("dip", aliases=("dip_angle", "inclination"), required=False),
    Column("dip_direction", aliases=("dip_dir", "dip_azimuth", "dip_azi", "dip_az", "azimuth", "ddr"), required=False),
    Column("strike", aliases=("strike_rhr", "rhr_strike"), required=False),
    *COMPONENTS,
]
POLARITY = Column("polarity", "text", ("younging", "facing", "way_up"), required=False)
LINE = [
    Column("trend", aliases=("azimuth", "bearing", "plunge_direction"), required=False),
    Column("plunge", required=False),
    *COMPONENTS,
]
ANGLE = Column("angle", aliases=("alpha", "angle_to_bedding"), required=False)
_FACINGS: dict[str, Facing] = {
    **dict.fromkeys(("1", "upright", "normal", "up"), "upright"),
    **dict.fromkeys(("-1", "overturned", "inverted", "down"), "overturned"),
    **dict.fromkeys(("", "unknown", "?", "na", "n/a", "nan"), "unknown"),
}


def with_vectors(rows: pd.DataFrame, vectors: np.ndarray) -> pd.DataFrame:
    return rows.assign(**dict(zip(VECTOR, vectors.T, strict=True)))


def _numbers(rows: pd.DataFrame, name: str) -> pd.Series:
    return rows[name] if name in rows else pd.Series(np.nan, rows.index)


def _require(rows: pd.DataFrame, angles: list[tuple[str, ...]]) -> None:
    """Stop unless the table has all three components, or one column from each group of `angles`."""
    forms: list[list[tuple[str, ...]]] = [angles, [(name,) for name in VECTOR]]
    missing = [[" or ".join(group) for group in form if not any(name in rows for name in group)] for form in forms]
    if all(missing) and len(rows):
        begun = missing[1] if len(missing[1]) < 3 else missing[0]
        raise InputError(
            f"{rows.file.iloc[0]}: no column {listed(begun)}. It needs {' and '.join(map(' or '.join, angles))}, "
            "or a vector's x, y and z components (vx, vy, vz). `columns` can map a heading to ours."
        )


def _components(rows: pd.DataFrame, problems: list[str]) -> np.ndarray:
    vectors = np.column_stack([_numbers(rows, name) for name in VECTOR])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    problems += about(rows[lengths[:, 0] == 0], "the vector has no length")
    return vectors / np.where(lengths == 0, np.nan, lengths)


def _measured(rows: pd.DataFrame) -> pd.DataFrame:
    warn(rows[rows.vx.isna()], "no orientation, so left out")
    return rows[rows.vx.notna()]


def with_normals(rows: pd.DataFrame, problems: list[str], sense: int = 1) -> pd.DataFrame:
    """`rows` with unit normals from their angles, or else their components times `sense`; NaN without either."""
    dip, direction, strike = (_numbers(rows, name) for name in ("dip", "dip_direction", "strike"))
    apart = ((direction - strike + 90) % 360 - 180).abs()
    cause = "strike and dip_direction disagree. By the right-hand rule, dip_direction is strike + 90."
    rows = refuse(rows, (apart > AGREEMENT) & (dip != 0), cause, problems)
    direction = direction.fillna(strike + 90).mask((dip == 0) & direction.isna(), 0)
    rows = rows.assign(dip=dip, dip_direction=direction) if len(rows) else rows.assign(dip=0.0, dip_direction=0.0)
    rows = refuse(rows, (rows.dip < 0) | (rows.dip > 360), "dip must be from 0 to 360, measured downwards", problems)
    rows = refuse(rows, rows.dip_direction.abs() > 720, "the direction is no compass bearing", problems)
    from_angles, given = normal_of(rows.dip_direction, rows.dip), sense * _components(rows, problems)
    askew = np.abs((from_angles * given).sum(axis=1)) < np.cos(np.radians(AGREEMENT))
    problems += about(rows[askew], "the angles and the vector are different planes")
    return with_vectors(rows, np.where(np.isnan(from_angles[:, :1]), given, from_angles))


def planes_of(rows: pd.DataFrame, problems: list[str], sense: int = 1) -> pd.DataFrame:
    """The rows of a table of planes, with their unit normals."""
    _require(rows, [("dip",), ("dip_direction", "strike")])
    rows = with_normals(rows, problems, sense)
    return _measured(refuse(rows, rows.vx.isna() & rows.dip.notna(), "a dip without its direction", problems))


def with_polarity(rows: pd.DataFrame, codes: Mapping[str, Facing], problems: list[str]) -> pd.DataFrame:
    """`rows` with `polarised`, and the normals of overturned beds turned to point to younger rock."""
    if "polarity" not in rows:
        return rows.assign(polarised=True)
    facings = _FACINGS | {code.casefold(): facing for code, facing in codes.items()}
    if codes.get("0") == "upright" and "1" not in codes:
        del facings["1"]  # where 0 is upright, 1 may well be overturned
    typed = rows.polarity.str.casefold().str.replace("−", "-").str.replace(r"^\+|[.,]0*$", "", regex=True)
    facing = typed.map(facings)
    for code in typed[facing.isna()].unique()[:10]:
        advice = (
            "means overturned to some tools and upright to others. Set polarity_codes: "
            "{0: overturned} as in LoopStructural, or {0: upright, 1: overturned} as in Surfe."
            if code in ("0", "1")
            else "is not 1 (upright) or -1 (overturned). `polarity_codes` can say what it means."
        )
        problems += about(rows[typed == code], f"polarity {code} {advice}")
    signs = np.where(facing == "overturned", -1, 1)[:, None]
    return with_vectors(rows, signs * rows[VECTOR].to_numpy()).assign(polarised=facing != "unknown")[facing.notna()]


def lines_of(rows: pd.DataFrame, problems: list[str]) -> pd.DataFrame:
    """The rows of a table of lines, with their unit vectors and their `angle` to the younging direction."""
    _require(rows, [("trend",), ("plunge",)])
    trend, plunge, to_bedding = (_numbers(rows, name) for name in ("trend", "plunge", "angle"))
    from_angles = line_of(trend.mask(trend.isna() & (plunge.abs() == 90), 0), plunge)
    vectors = np.where(np.isnan(from_angles[:, :1]), _components(rows, problems), from_angles)
    wrong = (plunge.abs() > 90) | (to_bedding.abs() > 90) | (trend.abs() > 720)
    rows = with_vectors(rows, vectors).assign(angle=90 + to_bedding.fillna(0))
    return _measured(refuse(rows, wrong, "plunge and angle must be from -90 to 90, and trend a bearing", problems))
