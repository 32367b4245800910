"""Measure text as a terminal draws it: 買 takes two cells, and an accent none."""

_TAB = 4


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def clipped(text: str, cells: int) -> str:
    if width(text) <= cells:
        return text
    kept = text[: cells - 3]
    while width(kept) > cells - 3:
        kept = kept[:-1]
    return f"{kept}..."


def without_tabs(line: str) -> str:
    """Each tab becomes the spaces that reach the next stop."""
    if line.isascii():
        return line.expandtabs(_TAB)
    *columns, last = line.split("\t")
    return "".join(text + " " * (_TAB - width(text) % _TAB) for text in columns) + last
