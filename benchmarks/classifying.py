"""The classifier's presets against scikit-learn's pipelines, from raw names and texts."""

from collections.abc import Callable
from typing import Any

from harness import CORPORA, race, run_sections, show
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from tagloom import Classifier, read_samples


def textbook_features(names: list[str]) -> list[dict[str, str]]:
    return [{"first": name[1:-1][-1:], "second": name[-1]} for name in names]


def with_small_indices(matrix: Any) -> Any:
    """scikit-learn's perceptron refuses the 64-bit ones that its vectoriser makes."""
    matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
    return matrix


def on_names(model: Any) -> Any:
    features, narrow = map(FunctionTransformer, (textbook_features, with_small_indices))
    return make_pipeline(features, DictVectorizer(), narrow, model)


TASKS: dict[str, dict[str, Callable[[], Any]]] = {
    "chinese-names/{}.csv": {
        '`Classifier("name")`': lambda: Classifier("name", n_jobs=1),
        "scikit-learn, `Perceptron`": lambda: on_names(Perceptron()),
        "scikit-learn, `LogisticRegression`": lambda: on_names(LogisticRegression()),
    },
    "thucnews-titles/{}.tsv": {
        '`Classifier("text")`': lambda: Classifier("text", n_jobs=1),
        "scikit-learn, tf-idf and `LinearSVC`": lambda: make_pipeline(
            TfidfVectorizer(analyzer="char", ngram_range=(1, 2)), LinearSVC()
        ),
    },
}


def development() -> None:
    rows = []
    for pattern, makers in TASKS.items():
        X, y = read_samples(CORPORA / pattern.format("train"))
        rows += [
            (name, 100 * cross_val_score(make(), X, y).mean()) for name, make in makers.items()
        ]
    show("Five-fold cross-validation on the training sets", ["", "accuracy"], rows)


def tests() -> None:
    rows = []
    for pattern, makers in TASKS.items():
        train, (X, y) = (read_samples(CORPORA / pattern.format(part)) for part in ("train", "test"))
        models = [make() for make in makers.values()]
        fits = race(*(lambda m=model, d=train: m.fit(*d) for model in models), rounds=3)
        predictions = race(*(lambda m=model, X=X: m.predict(X) for model in models))
        for name, model, fit, predict in zip(makers, models, fits, predictions, strict=True):
            ratios = f"{fit / fits[0]:.1f}x", f"{predict / predictions[0]:.1f}x"
            rows.append((name, 100 * model.score(X, y), fit, ratios[0], 1000 * predict, ratios[1]))
    header = ["", "accuracy", "`fit`, seconds", "against ours", "`predict`, ms", "against ours"]
    show("Default settings, on the test sets", header, rows)


if __name__ == "__main__":
    run_sections(development, tests)
