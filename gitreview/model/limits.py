"""Sizes past which input is refused."""

KIB = 1024
MIB = 1024 * KIB

BODY_BYTES = 256 * KIB
EVENT_BYTES = MIB
INPUT_BYTES = 64 * MIB
# A larger file is read only for the sake of a thread on its lines, or when it is asked for.
FILE_BYTES = 8 * MIB
NAME_CHARS = 255
# The largest integer that every JSON reader holds exactly.
CLOCK = 2**53


def size_text(size: int) -> str:
    return f"{size // MIB} MiB" if size >= MIB else f"{-(-size // KIB)} KiB"
