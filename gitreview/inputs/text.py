"""Read a user's file, or standard input for `-`, and turn its bytes into text."""

import codecs
import json
import re
import sys

from gitreview.model import limits
from gitreview.model.errors import InvalidInput

UNDECODABLE = "\udcff"
"""Stands for bytes that are no text. Being half a surrogate pair, it is in no sound text."""
NOT_TEXT = "the text is neither UTF-8 nor UTF-16"

codecs.register_error("gitreview.mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


def label(source: str) -> str:
    return "standard input" if source == "-" else source


def read_bytes(source: str) -> bytes:
    try:
        if source == "-":
            data = sys.stdin.buffer.read(limits.INPUT_BYTES + 1)
        else:
            with open(source, "rb") as file:
                data = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise InvalidInput(
            "unreadable_file",
            f"cannot read {label(source)}: {error.strerror}",
            "Check the path, or use `-` for standard input.",
        ) from error
    if len(data) > limits.INPUT_BYTES:
        raise InvalidInput(
            "too_large",
            f"{label(source)} is over the limit of {limits.size_text(limits.INPUT_BYTES)}",
            "Split it into smaller files.",
        )
    return data


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "gitreview.mark")


def read_text(source: str) -> str:
    """With LF for every kind of line end."""
    text, damage, _ = re.sub(r"\r\r?\n|\r", "\n", decode(read_bytes(source))).partition(UNDECODABLE)
    if damage:
        line = text.count("\n") + 1
        message = f"{label(source)}, line {line}: {NOT_TEXT}"
        raise InvalidInput("bad_encoding", message, "Save the file as UTF-8.")
    return text
