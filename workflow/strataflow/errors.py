"""The one error that users see as a message. Anything else is a bug, and prints a traceback."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Something that the user can mend. Each argument is one problem, naming its file, row and cause."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling, with a leading space; empty if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""


def listed(items: Iterable[object], most: int = 10) -> str:
    """Items for a message, cut short after `most`."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


@contextmanager
def stopping() -> Iterator[None]:
    """End the process on an InputError, with its message alone."""
    try:
        yield
    except InputError as error:
        sys.exit(str(error))


@contextmanager
def gathered(problems: list[str]) -> Iterator[None]:
    """Add the problems of an InputError to `problems`, in place of stopping, so that one reading names them all."""
    try:
        yield
    except InputError as error:
        problems += map(str, error.args)
