"""Settings of the default recipe. Each switch turns off one ingredient; none needs touching for ordinary use."""

from pydantic import Field

from strataflow.settings import Settings


class KernelSettings(Settings):
    members: int | None = Field(None, ge=1, le=8)  # networks in the ensemble; by default 2, or 1 with plenty of data
    scales: int = Field(6, ge=1, le=10)  # Gaussians in a mixture, each 2.45 times narrower than the last
    steps: int = Field(60, ge=0)  # of L-BFGS, in learning roughness, anisotropy and noise
    relief: bool = True  # each contact has relief of its own, on top of the field that its series shares
    in_metres: bool = True  # judge misfit as a distance, so that flattening the field gains nothing
    robust: bool = True  # give less weight to observations that their neighbours contradict
