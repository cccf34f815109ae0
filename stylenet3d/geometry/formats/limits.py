"""The most that a file may hold. Readers check a header's claims before they set memory aside."""

MOST_BYTES, MOST_TRIANGLES, MOST_POINTS = 2 * 2**30, 20_000_000, 50_000_000

CUT_SHORT = "the file is cut short, or its header claims more than it holds"


def check_size(size: int = 0, triangles: int = 0, points: int = 0) -> None:
    """Raise `ValueError` past any limit."""
    amounts = {"bytes": (size, MOST_BYTES), "triangles": (triangles, MOST_TRIANGLES), "points": (points, MOST_POINTS)}
    for name, (amount, most) in amounts.items():
        if not 0 <= amount <= most:
            raise ValueError(f"it has {amount:,} {name}, and the limit is {most:,}")
