from pathlib import Path

from strataflow.publishing import publish


def main(*products: Path, replaces: list[str]) -> None:
    publish(products, replaces)
