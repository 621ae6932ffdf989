"""3D geological models and core logs from one reproducible workflow."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strataflow.api import classify_tiles, fit_model

__all__ = ["classify_tiles", "fit_model"]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the rules and the steps start without it."""
    if name in __all__:
        from strataflow import api

        return getattr(api, name)
    raise AttributeError(f"module 'strataflow' has no attribute '{name}'")
