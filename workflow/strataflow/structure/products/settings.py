"""The keys of a model that say what to draw, measure and export."""

from strataflow.settings import Settings


class ProductSettings(Settings):
    pass
