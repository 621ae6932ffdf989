"""When two names that people typed are the same name."""

import re
import unicodedata


def loosely(name: str) -> str:
    """What is left of a name without its letter case, and with any spaces or underscores as one space."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name).casefold())
