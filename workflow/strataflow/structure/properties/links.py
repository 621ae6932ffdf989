"""What a property needs from the rest of the config."""

from strataflow.config import CONFIG_FILE, Config
from strataflow.errors import suggest


def broken_links(config: Config) -> list[str]:
    """One line for each property whose log or drill holes the config lacks."""
    problems = []
    for model_name, model in config.models.items():
        for name, source in model.properties.items():
            key = f"{CONFIG_FILE}: models.{model_name}.properties.{name}"
            if not source.points and not model.drillholes:
                problems.append(f"{key}: the model needs `drillholes`, with the collars, to place depths in 3D.")
            if source.log and source.log not in config.logs:
                problems.append(f"{key}: there is no log '{source.log}'.{suggest(source.log, config.logs)}")
    return problems
