"""Open a model file of any kind, or the bundled one."""

import functools

from tagloom.features.functions import FeatureFunctions
from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger


def load(path: PathLike, *, features: FeatureFunctions | None = None) -> Segmenter | Tagger:
    """The estimator that was saved at `path`. Loading never runs code from the file.

    So a tagger that is built on your own functions needs them again, as `features`.
    """
    with model_file.opened(path) as contents:
        if contents.field("kind", str) == Tagger.kind:
            return Tagger.from_contents(contents, features=features)
        return Segmenter.from_contents(contents)


_bundled = functools.cache(Segmenter.pretrained)


def cut(text: str, *, search: bool = False) -> list[str]:
    """Cut Chinese text with the bundled model. `Segmenter.pretrained()` gives a copy to edit."""
    return _bundled().cut(text, search=search)
