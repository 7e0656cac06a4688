"""`ItemSequence`."""

from collections.abc import Iterable, Iterator
from typing import Any

from tagloom.compat.pycrfsuite.errors import ItemError, raising
from tagloom.features.items import Items
from tagloom.features.source import batches_of


class ItemSequence:
    """A copy of a sequence's features, with each item as `{attribute: value}`."""

    def __init__(self, pyseq: Iterable[Any]) -> None:
        with raising(ItemError):
            (batch,) = batches_of([pyseq], "the sequence", Items.expected)
            (offsets, names, values), _ = Items(ends_at_nul=True).named_rows(batch)
        texts = names.strings()
        pairs = list(zip(texts, values.tolist() or [1.0] * len(texts), strict=True))
        self._items: list[dict[str, float]] = [{} for _ in batch.items]
        for item, start, end in zip(self._items, offsets.tolist(), offsets[1:], strict=False):
            for name, value in pairs[start:end]:
                item[name] = item.get(name, 0.0) + value

    def items(self) -> list[dict[str, float]]:
        return [dict(item) for item in self._items]

    def __iter__(self) -> Iterator[dict[str, float]]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<ItemSequence of size {len(self)}>"
