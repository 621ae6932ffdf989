from strataflow.settings import Settings


class ModelSettings(Settings): ...
