"""Settings of the paper's networks."""

from strataflow.settings import Settings


class NetworkSettings(Settings):
    pass
