"""A tagger's model to and from CRFsuite's."""

import numpy as np

from tagloom.chain.layout import make_keys, split_keys
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.features.items import Items
from tagloom.features.vocabulary import Vocabulary
from tagloom.formats import crfsuite
from tagloom.formats.crfsuite import FEATURE, STATE, TRANSITION
from tagloom.formats.model_file import Contents
from tagloom.tasks.encoders import NameEncoder
from tagloom.tasks.tagging.model import TaggerModel
from tagloom.tasks.tagging.parameters import AttributeParameters, Table

# With these, a tagger has just the weights that CRFsuite would give it.
SETTINGS = {"scheme": None, "start_state": False, "all_possible_transitions": False, "min_sum": 0.0}


def imported(data: bytes) -> TaggerModel:
    labels, attributes, features = crfsuite.read(data)
    states, steps = (features[features["type"] == kind] for kind in (STATE, TRANSITION))
    keys = make_keys(states["source"] + 1, 0, states["target"])
    require((np.diff(keys) > 0).all(), "it lists a feature twice")
    transitions = np.zeros((len(labels) + 1, len(labels)))
    transitions[steps["source"], steps["target"]] = steps["weight"]
    encoder = NameEncoder(Items(ends_at_nul=True), [Vocabulary(attributes), Vocabulary()])
    parameters = AttributeParameters(encoder, [Table(keys, states["weight"].copy()), Table()])
    return TaggerModel(list(labels), parameters, transitions, None, 0, "lbfgs")


def contents_of(data: bytes) -> Contents:
    fields, arrays = imported(data).contents()
    return Contents(fields | {"kind": "tagger", "settings": SETTINGS, "history": []}, arrays)


def exported(model: TaggerModel) -> bytes:
    parameters, encoder = model.parameters, model.parameters.source
    takes_items = isinstance(encoder, NameEncoder) and isinstance(encoder.source, Items)
    lacking = {
        "features=None": not takes_items,
        "start_state=False": model.transitions[-1].any(),
        "scheme=None": model.scheme,
        "labels that are strings": not all(isinstance(label, str) for label in model.labels),
    }
    if needed := [setting for setting, is_lacking in lacking.items() if is_lacking]:
        raise TagloomError(f"CRFsuite cannot hold this model; train it with {', '.join(needed)}")
    assert isinstance(parameters, AttributeParameters) and isinstance(encoder, NameEncoder)
    labels, names = list(map(str, model.labels)), encoder.vocabularies[0].names()
    with_nul = names.starts.searchsorted(np.flatnonzero(names.data == 0)[:1] // 8, "right") - 1
    for text in [*names.strings(with_nul), *(label for label in labels if "\0" in label)]:
        raise TagloomError(f"CRFsuite cannot hold the NUL character in {excerpt(text)}")

    keys, weights = parameters.tables[0]
    (attributes, _, targets), steps = split_keys(keys), np.nonzero(model.transitions[:-1])
    features = np.zeros(len(keys) + len(steps[0]), FEATURE)
    features["type"][len(keys) :] = TRANSITION
    features["source"] = np.concatenate([attributes - 1, steps[0]])
    features["target"] = np.concatenate([targets, steps[1]])
    features["weight"] = np.concatenate([weights, model.transitions[steps]])
    return crfsuite.write(crfsuite.Model(labels, names, features))
