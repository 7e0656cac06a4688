"""A corpus in files, and how its lines are dealt out to shards."""

import itertools
import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.limits import MOST_SHARDS
from tagloom.formats.text import PathLike, is_stored, path_of, read_blocks


class Piece(NamedTuple):
    path: Path
    lines: range  # numbered from 1


class Files:
    """Corpus files that every worker can open at the same path.

    Args:
        format: As for `read_words` or `read_columns`, and so are `encoding` and `label_column`.
        n_shards: How many parts to cut the corpus into. The default is one for each thread of
            each worker. A perceptron's result depends on this number, and not on the workers.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike],
        format: str = "auto",
        encoding: str = "utf-8",
        *,
        label_column: str | int | None = None,
        n_shards: int | None = None,
    ) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        # A worker has a working folder of its own.
        self.paths = [path_of(path).absolute() for path in items_of(listed, "paths", "some paths")]
        require(self.paths, "there are no files to learn from")
        require(
            n_shards is None or (isinstance(n_shards, Integral) and 1 <= n_shards <= MOST_SHARDS),
            f"n_shards must be from 1 to {MOST_SHARDS:,}, not {excerpt(n_shards)}",
        )
        self.format, self.encoding = format, encoding
        self.label_column, self.n_shards = label_column, n_shards

    def __repr__(self) -> str:
        return f"Files({list(map(str, self.paths))})"

    def count_lines(self, path: Path) -> int:
        require(is_stored(path), f"{path}: the workers find no regular file at this path")
        count = sum(block.count("\n") for block in read_blocks(path, self.encoding))
        require(count, f"{path}: this file is empty")
        return count

    def shards(self, n_lines: Sequence[int], n_shards: int) -> list[list[Piece]]:
        """Equal runs of the lines of all files, in order."""
        starts = list(itertools.accumulate(n_lines, initial=0))
        cuts = [starts[-1] * k // n_shards for k in range(n_shards + 1)]
        return [
            [
                Piece(path, range(max(low, first) - first + 1, min(high, last) - first + 1))
                for path, (first, last) in zip(self.paths, itertools.pairwise(starts), strict=True)
                if max(low, first) < min(high, last)
            ]
            for low, high in itertools.pairwise(cuts)
        ]
