"""A spaCy tokenizer. Choose it with `@tokenizers = "tagloom.Tokenizer.v1"`."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.tasks.segmentation.segmenter import Segmenter


def create_tokenizer(model: str | None = None) -> Callable[[Any], "Tokenizer"]:
    """`model` is the path of a segmenter. Without one, the bundled Chinese model is used."""
    return lambda nlp: Tokenizer(nlp.vocab, model)


class Tokenizer:
    """The model is saved with the pipeline, with the words that were added to `segmenter`."""

    def __init__(self, vocab: Any, model: PathLike | None = None) -> None:
        self.vocab, self._model = vocab, model

    @functools.cached_property
    def segmenter(self) -> Segmenter:
        # Not at once: a saved pipeline has its own copy, and the path in its config may be gone.
        return Segmenter.load(self._model) if self._model else Segmenter.pretrained()

    def __call__(self, text: str) -> Any:
        from spacy.tokens import Doc

        words: list[str] = []
        spaces: list[bool] = []
        for token in self.segmenter.cut(text):
            if token == " " and words and not spaces[-1] and not words[-1].isspace():
                spaces[-1] = True
            else:
                words.append(token)
                spaces.append(False)
        return Doc(self.vocab, words=words, spaces=spaces)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Any]:
        return map(self, texts)

    def to_bytes(self, **options: Any) -> bytes:
        return model_file.pack(self.segmenter.contents())

    def from_bytes(self, data: bytes, **options: Any) -> Self:
        self.segmenter = Segmenter.from_contents(model_file.unpack(data))
        return self

    def to_disk(self, path: PathLike, **options: Any) -> None:
        self.segmenter.save(Path(path))

    def from_disk(self, path: PathLike, **options: Any) -> Self:
        self.segmenter = Segmenter.load(path)
        return self
