"""Open a model file of any kind, or the bundled one."""

import functools

from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.tasks.segmentation.segmenter import Segmenter


def load(path: PathLike) -> Segmenter:
    """The estimator that was saved at `path`. Loading never runs code from the file."""
    with model_file.opened(path) as contents:
        return Segmenter.from_contents(contents)


_bundled = functools.cache(Segmenter.pretrained)


def cut(text: str, *, search: bool = False) -> list[str]:
    """Cut Chinese text with the bundled model. `Segmenter.pretrained()` gives a copy to edit."""
    return _bundled().cut(text, search=search)
