"""A tagger's training data on Dask's workers.

Each shard numbers the attributes and labels that it meets. The driver merges those lists in order,
which gives the numbers that one machine would, and the shards then take those numbers over.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

from tagloom.cluster.files import Files, Piece
from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import unzipped
from tagloom.learn.problem import Settings
from tagloom.learn.sharded import Shard, ShardedProblem, Task
from tagloom.tasks.tagging.columns import Reader, labelled_items, open_for
from tagloom.tasks.tagging.labels import Label, LabelCoder
from tagloom.tasks.tagging.lesson import Lesson
from tagloom.tasks.tagging.model import TaggerModel
from tagloom.tasks.tagging.parameters import FunctionParameters
from tagloom.tasks.tagging.presets import sample_of
from tagloom.tasks.tagging.reading import Reading, Selection, Survey, read


class ShardedData:
    """Files, pairs of a sequence and its labels, or X and y apart."""

    def __init__(self, client: Any, X: Any, y: Any, reader: Reader) -> None:
        from tagloom.cluster.shards import Source

        self._source = Source(client, X, partial(_read_piece, reader), y)

    def sample(self) -> Iterator[Any]:
        """The first few sequences. The workers are asked only if they are needed."""
        heads = self._source.digest(_head).fetch(list)
        yield from sample_of(x for head in heads for x in head)

    def lesson(
        self, earlier: TaggerModel, selection: Selection, settings: Settings
    ) -> tuple[Lesson, ShardedProblem]:
        survey = Survey.empty(earlier, selection)
        if isinstance(earlier.parameters, FunctionParameters):  # They are called for every label.
            for labels in self._source.digest(partial(_labels, selection)).fetch(list):
                survey.coder.numbers(labels)
        start = TaggerModel.untrained(earlier.parameters, survey.coder.labels)
        readings = self._source.digest(partial(_read, start, selection))
        numbers = list(map(survey.absorb, readings.fetch(attrgetter("survey"))))
        lesson = Lesson(earlier, survey, selection, settings.algorithm)
        task = Task(lesson.chain, lesson.learnable, settings)
        shards = readings.map(_shard, (task, survey.coder.labels), list(enumerate(numbers)))
        return lesson, ShardedProblem(task, shards)


# What follows runs on the workers.


def _read_piece(reader: Reader, files: Files, piece: Piece) -> Iterator[tuple[Any, Any]]:
    require(
        reader.features is not None or reader.classes or files.format == "crfsuite",
        'a tagger reads columns through features="pos", "ner" or a Template; '
        'for a file of CRFsuite\'s features, use Files(paths, "crfsuite")',
    )
    file = open_for(reader, piece.path, files.format, files.encoding, piece.lines)
    return labelled_items(file, reader, files.label_column)


def _pairs(items: Iterable[Any]) -> Iterator[Any]:
    for number, item in enumerate(items):
        if not (isinstance(item, tuple | list) and len(item) == 2):
            expected = "a pair of a sequence and its labels, as there is no y"
            raise TagloomError(f"item {number}: expected {expected}, not {excerpt(item)}")
        yield item


def _head(items: Iterable[Any]) -> list[Any]:
    return sample_of(x for x, _ in _pairs(items))


def _labels(selection: Selection, items: Iterable[Any]) -> list[Label]:
    coder = LabelCoder([], grow=True, sets=selection.partial)
    coder.read((labels for _, labels in _pairs(items)), "y")
    return coder.labels


def _read(start: TaggerModel, selection: Selection, items: Iterable[Any]) -> Reading:
    return read(start, (*unzipped(_pairs(items)), None), selection, None, 1)


def _shard(
    reading: Reading, common: tuple[Task, list[Label]], own: tuple[int, list[Array]]
) -> Shard:
    (task, labels), (number, attribute_numbers) = common, own
    examples = reading.examples(labels, task.chain.weights.dtype)
    for rows, numbers in zip(examples.corpus[1:], attribute_numbers, strict=False):
        rows.attributes[:] = numbers[rows.attributes]
    return Shard(number, examples, task)
