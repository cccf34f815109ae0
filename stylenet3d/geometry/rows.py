"""Finding equal rows of an array."""

import numpy as np


def number_rows(rows: np.ndarray, order: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """A number (N,) for each of `rows` (N, C) that equal rows share, and the first row (K,) with each number.

    Numbers follow the rows' first appearance or, if it is given, their `order` (N,). Rows are compared by a 64-bit
    hash, which is many times faster than `np.unique(axis=0)`.
    """
    keys = np.zeros(len(rows), np.uint64)
    for column in (rows.astype(np.float64) + 0.0).view(np.uint64).T:  # adding zero makes -0 into 0
        keys = (keys ^ column) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(31)
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    ranked = np.argsort(first) if order is None else np.lexsort((first, order[first]))
    return np.argsort(ranked)[numbers], first[ranked]
