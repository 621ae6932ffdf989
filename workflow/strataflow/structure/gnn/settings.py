"""Settings of the paper's networks. docs/gnn.md says which values are the paper's and which are ours."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from strataflow.settings import Settings


class LossWeights(Settings):
    """Factors on each kind of loss. The paper adds them as they are."""

    contacts: NonNegativeFloat = 1
    orientations: NonNegativeFloat = 1
    units: NonNegativeFloat = 0.1  # at 1, the cross-entropy bends contacts to widen its margins
    plunge: NonNegativeFloat = 1  # at 1, all nodes together count as much as one tangent at each observation


class TrainingSettings(Settings):
    """The shape of a network, and how its weights are fitted."""

    convolution: Literal["mean", "mixture"] = "mean"  # Eq. 2 or Eq. 4
    edge_weights: Literal["cotangent", "unit"] = "cotangent"  # of the mean
    kernels: int = Field(1, ge=1, le=32)  # of the mixture
    depth: int = Field(3, ge=1, le=16)
    width: int = Field(128, ge=1, le=2048)
    epochs: PositiveInt = 300
    learning_rate: PositiveFloat = 0.05  # the peak: it rises for a tenth of the epochs, then falls along a cosine
    weight_decay: NonNegativeFloat = 0.01  # AdamW's own
    l1: NonNegativeFloat = 0
    l2: NonNegativeFloat = 0
    dropout: float = Field(0, ge=0, lt=1)


class NetworkSettings(TrainingSettings):
    loss_weights: LossWeights = LossWeights()
    validation: float = Field(0, ge=0, le=0.5)  # the share of rows held out for early stopping; 0 turns it off
    patience: PositiveInt = 50  # epochs without a better validation loss before stopping
