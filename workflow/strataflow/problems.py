"""Carry on past a user's mistake, so that one reading names them all."""

from collections.abc import Iterator
from contextlib import contextmanager

from strataflow.errors import InputError


@contextmanager
def gathered(problems: list[str]) -> Iterator[None]:
    """Add the problems of an InputError to `problems`, in place of stopping."""
    try:
        yield
    except InputError as error:
        problems += map(str, error.args)
