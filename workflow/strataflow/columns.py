"""The headings under which both branches find holes and depths."""

from strataflow.headers import Column

_HOLES = ("collar_id", "hole_id", "bhid", "dhid", "drillhole", "borehole", "hole_name")

HOLE = Column("hole", "text", (*_HOLES, "well", "well_id", "well_name", "uwi"))
WELL = Column("well", "text", ("well_id", "well_name", "hole", "hole_id", "uwi", *_HOLES))
TOP = Column("top", aliases=("from", "from_depth", "depth_from", "top_depth", "depth_top", "top_md", "m_from"))
_BASES = ("base_depth", "depth_base", "base_md", "bottom", "bottom_depth", "depth_bottom")
BASE = Column("base", aliases=("to", "to_depth", "depth_to", "m_to", *_BASES))
