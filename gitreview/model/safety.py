"""Keep other people's text from acting on a terminal."""

import re

# What a terminal would obey, or what would reorder the text around it.
_UNSAFE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def safe(text: str) -> str:
    """One line of somebody's text, with whatever a terminal would act on spelt out."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)
