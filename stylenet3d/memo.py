"""Keeping what has been worked out."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from weakref import WeakKeyDictionary


class Memo[T]:
    """Results by subject and key, each kept for as long as its subject lives."""

    def __init__(self) -> None:
        self._known = WeakKeyDictionary[object, dict[Hashable, T]]()

    def recall(self, subject: object, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which is called only the first time."""
        return self.recall_all([(subject, key)], lambda _: [work()])[0]

    def recall_all(
        self, entries: Sequence[tuple[object, Hashable]], work: Callable[[list[int]], Iterable[T]]
    ) -> list[T]:
        """A result for each subject and key. `work` makes the new ones in one batch, given their positions."""
        new = {entry: n for n, entry in enumerate(entries) if entry[1] not in self._known.setdefault(entry[0], {})}
        for (subject, key), result in zip(new, work(list(new.values())) if new else (), strict=True):
            self._known[subject][key] = result
        return [self._known[subject][key] for subject, key in entries]
