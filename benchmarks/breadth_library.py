"""The rows of `breadth.py` that call the library or a drop-in."""

import copy
import itertools
import pickle
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import jieba
import pycrfsuite
import rjieba
import seqeval.metrics
import sklearn_crfsuite
from breadth_data import TEMPLATE, Case, Data, spelling, text_pipeline, window
from harness import each
from segmenter_training import bmes, seven_templates

import tagloom
from tagloom import Classifier, Segmenter, Tagger
from tagloom.compat import jieba as our_jieba
from tagloom.compat import pycrfsuite as our_pycrfsuite
from tagloom.compat import sklearn_crfsuite as our_sklearn_crfsuite
from tagloom.compat.jieba import posseg as our_posseg

CALL, BATCH, DROP_IN = "one call", "batch", "drop-in"

# The nearest trainer of CRFsuite, and the passes that both sides make.
TRAINERS = {
    "perceptron": ("ap", 5),
    "averaged": ("ap", 5),
    "margin": ("ap", 5),
    "pa": ("pa", 5),
    "arow": ("arow", 5),
    "sgd": ("l2sgd", 5),
    "lbfgs": ("lbfgs", 20),
}


def cases(data: Data) -> Iterator[Case]:
    for group in (cutting, training, tagging, classifying, models):
        yield from group(data)


def cutting(data: Data) -> Iterator[Case]:
    texts, model, analyzer = data.texts, Segmenter.pretrained(), tagloom.Analyzer.pretrained()
    entries = sorted({word for words in data.segmented for word in words if len(word) > 2})
    edited, peer = Segmenter.pretrained(), rjieba.Jieba()
    edited.add_words(entries)
    add_to_peer = each(lambda word: peer.add_word(word, None, None), entries)
    add_to_peer()
    search = partial(model.cut, search=True)
    for feature, interface, name, ours, theirs in [
        ("cut", CALL, "rjieba", model.cut, rjieba.cut),
        ("cut", DROP_IN, "rjieba", our_jieba.lcut, rjieba.cut),
        ("tokenize", CALL, "rjieba", model.tokenize, rjieba.tokenize),
        ("tokenize", DROP_IN, "rjieba", lambda t: list(our_jieba.tokenize(t)), rjieba.tokenize),
        ("search mode", CALL, "rjieba", search, rjieba.cut_for_search),
        ("search mode", DROP_IN, "rjieba", our_jieba.lcut_for_search, rjieba.cut_for_search),
        ("full mode", DROP_IN, "rjieba", partial(our_jieba.lcut, cut_all=True), rjieba.cut_all),
        ("user dictionary, cut", CALL, "rjieba", edited.cut, peer.cut),
        ("words with tags", DROP_IN, "rjieba", our_posseg.lcut, rjieba.tag),
        ("analyze", CALL, "rjieba, with no entities", analyzer.analyze, rjieba.tag),
    ]:
        yield Case(feature, interface, name, each(ours, texts), each(theirs, texts))
    for feature, name, ours, theirs in [
        ("cut", "rjieba", model.cut_batch, rjieba.cut),
        ("analyze", "rjieba, with no entities", analyzer.analyze_batch, rjieba.tag),
    ]:
        yield Case(feature, BATCH, name, partial(ours, texts), lambda f=theirs: list(map(f, texts)))
    adding = partial(edited.add_words, entries), add_to_peer
    yield Case("user dictionary, add", BATCH, "rjieba", *adding)


def training(data: Data) -> Iterator[Case]:
    def crfsuite(library: Any, name: str, passes: int, make: Any, X: Any, y: Any) -> None:
        trainer = library.Trainer(name, {"max_iterations": passes}, verbose=False)
        for items, labels in zip(X, y, strict=True):
            trainer.append(make(items), labels)
        trainer.train("")

    texts, labels = list(map("".join, data.segmented)), list(map(bmes, data.segmented))
    on_characters = data.characters, data.entities
    template = partial(Tagger, tagloom.Template(TEMPLATE), all_possible_states=False)
    sources = {
        "characters": (Segmenter, [data.segmented], (seven_templates, texts, labels)),
        "dicts": (Tagger, [data.dicts, data.entities], (list, data.dicts, data.entities)),
        "template": (template, on_characters, (window, *on_characters)),
        "words": (
            partial(Tagger, "pos"),
            [data.words, data.tags],
            (spelling, data.words, data.tags),
        ),
    }
    for source, (make, given, theirs) in sources.items():
        peer = cache(lambda *how, theirs=theirs: partial(crfsuite, pycrfsuite, *how, *theirs))
        for algorithm, (name, passes) in TRAINERS.items():
            ours = partial(make(algorithm=algorithm, max_iter=passes).fit, *given)
            yield Case(
                f"fit {algorithm}, {source}", BATCH, f"CRFsuite {name}", ours, peer(name, passes)
            )
        iis, lbfgs = (make(algorithm=name, max_iter=20).fit for name in ("iis", "lbfgs"))
        yield Case(
            f"fit iis, {source}", BATCH, "(lbfgs)", partial(iis, *given), partial(lbfgs, *given)
        )
        for name, passes in dict(TRAINERS.values()).items() if source == "dicts" else ():
            ours = partial(crfsuite, our_pycrfsuite, name, passes, *theirs)
            yield Case(f"fit {name}, dicts", DROP_IN, f"CRFsuite {name}", ours, peer(name, passes))
    fits = (
        library.CRF(max_iterations=20).fit for library in (our_sklearn_crfsuite, sklearn_crfsuite)
    )
    fits = (partial(fit, data.dicts, data.entities) for fit in fits)
    yield Case("`CRF.fit`", DROP_IN, "sklearn-crfsuite", *fits)

    functions = [lambda y, x, t, y0=y0: y == y0 and x[t].istitle() for y0 in ("PROPN", "NOUN", "X")]
    tags = set(itertools.chain(*data.tags))

    def call_functions() -> None:
        for x in data.words:
            [f(y, x, t) for t in range(len(x)) for f in functions for y in tags]

    for algorithm, (_, passes) in (TRAINERS | {"iis": TRAINERS["lbfgs"]}).items():
        tagger = Tagger(tagloom.FeatureFunctions(functions), algorithm=algorithm, max_iter=passes)
        ours = partial(tagger.fit, data.words, data.tags)
        yield Case(f"fit {algorithm}, functions", BATCH, "(calling them)", ours, call_functions)


def tagging(data: Data) -> Iterator[Case]:
    (tagger, drop_in, crf), X, peer = data.crfs, data.X, "sklearn-crfsuite"
    for feature, interface, ours, theirs in [
        ("predict, dicts", BATCH, tagger.predict, crf.predict),
        ("predict, dicts", DROP_IN, drop_in.predict, crf.predict),
        ("marginals", BATCH, tagger.predict_marginals, crf.predict_marginals),
        ("marginals", DROP_IN, drop_in.predict_marginals, crf.predict_marginals),
    ]:
        yield Case(feature, interface, peer, partial(ours, X), partial(theirs, X))
    tag, marginals = each(crf.tagger_.tag, X), each(crf.predict_marginals_single, X)
    yield Case("predict, dicts", CALL, "python-crfsuite", each(tagger.predict_single, X), tag)
    yield Case("`Tagger.tag`", DROP_IN, "python-crfsuite", each(drop_in.tagger_.tag, X), tag)
    yield Case("marginals", CALL, peer, each(lambda x: tagger.predict_marginals([x]), X), marginals)

    characters, words = data.characters[data.to_label], data.words[data.to_label]
    for source, ours, theirs, make, inputs in [
        ("template", data.template_tagger, crf, window, characters),
        ("words", *data.pos_taggers, spelling, words),
    ]:
        their_call = each(lambda x, tag=theirs.tagger_.tag, make=make: tag(make(x)), inputs)
        for interface, call in by_interface(ours.predict, ours.predict_single, inputs):
            yield Case(f"predict, {source}", interface, "python-crfsuite", call, their_call)

    allowed = [[labels[0], *[None] * (len(labels) - 1)] for labels in tagger.predict(X)]
    pairs, plain = list(zip(X, allowed, strict=True)), partial(tagger.predict, X)
    for interface, call in by_interface(
        lambda X: tagger.predict_nbest(X, 5), lambda x: tagger.predict_nbest([x], 5), X
    ):
        yield Case("five best", interface, "(predict)", call, plain)
    for interface, call in by_interface(
        lambda _: tagger.predict(X, allowed), lambda p: tagger.predict([p[0]], [p[1]]), pairs
    ):
        yield Case("constrained", interface, "(predict)", call, plain)


def by_interface(
    batch: Callable[[Any], object], single: Callable[[Any], object], inputs: Any
) -> list[tuple[str, Callable[[], object]]]:
    return [(CALL, each(single, inputs)), (BATCH, partial(batch, inputs))]


def classifying(data: Data) -> Iterator[Case]:
    given, peer = (data.titles, data.classes), "scikit-learn"
    losses = {"perceptron": "perceptron", "averaged": "perceptron", "margin": "hinge"}
    losses |= {"pa": "hinge", "arow": "hinge"}
    for algorithm, (_, passes) in TRAINERS.items():
        ours = Classifier("text", algorithm=algorithm, max_iter=passes)
        theirs = text_pipeline(loss=losses.get(algorithm, "log_loss"), max_iter=passes)
        fits = (partial(model.fit, *given) for model in (ours, theirs))
        yield Case(f"fit {algorithm}, texts", BATCH, f"{peer} SGD", *fits)
    fits = (Classifier("text", algorithm=name, max_iter=20).fit for name in ("iis", "lbfgs"))
    yield Case("fit iis, texts", BATCH, "(lbfgs)", *(partial(fit, *given) for fit in fits))
    titles = data.titles[data.to_label]
    singles = [[title] for title in titles[:1000]]
    for feature, method in (("classify", "predict"), ("class probabilities", "predict_proba")):
        methods = [getattr(model, method) for model in data.classifiers]
        yield Case(feature, CALL, peer, *(each(method, singles) for method in methods))
        yield Case(feature, BATCH, peer, *(partial(method, titles) for method in methods))


def models(data: Data) -> Iterator[Case]:
    (tagger, drop_in, crf), segmenter = data.crfs, Segmenter.pretrained()
    some = slice(500 if data.is_large else 1)
    words, X, y = data.segmented[some], data.dicts[some], data.entities[some]
    titles, classes = data.titles[::20][some], data.classes[::20][some]
    ours, theirs = map(copy.deepcopy, data.classifiers)
    yield Case(
        "partial_fit, segmenter",
        BATCH,
        "(fit on them alone)",
        partial(Segmenter.pretrained().partial_fit, words),
        partial(Segmenter().fit, words),
    )
    yield Case(
        "partial_fit, tagger",
        BATCH,
        "(fit on them alone)",
        partial(copy.deepcopy(tagger).partial_fit, X, y),
        partial(Tagger().fit, X, y),
    )
    yield Case(
        "partial_fit, classifier",
        BATCH,
        "scikit-learn",
        partial(ours.partial_fit, titles, classes),
        lambda: theirs[1].partial_fit(theirs[0].transform(titles), classes),
    )

    gold, predicted = data.segmented[data.to_label], tagger.predict(data.X)
    cutting = each(segmenter.cut, list(map("".join, gold)))
    yield Case("evaluate, words", BATCH, "(cut)", partial(segmenter.evaluate, gold), cutting)
    sides = [[[label.replace("M-", "I-") for label in x] for x in s] for s in (data.y, predicted)]
    scorers = tagloom.metrics.span_scores, seqeval.metrics.f1_score
    yield Case("evaluate, spans", BATCH, "seqeval", *(partial(f, *sides) for f in scorers))

    # The tiny model has learnt from the tiny data.
    if not data.is_large:
        tagger, drop_in, crf = (
            type(model)(**model.get_params()).fit(data.dicts, data.entities) for model in data.crfs
        )
    ours, theirs = Path("ours"), Path("theirs")
    saves = partial(tagger.save, ours), lambda: theirs.write_bytes(pickle.dumps(crf))
    each(lambda save: save(), saves)()
    yield Case("save, tagger", CALL, "sklearn-crfsuite, pickled", *saves)
    first = data.X[0]
    loads = tagloom.load, lambda path: pickle.loads(path.read_bytes())
    yield Case(
        "load, tagger, and tag",
        CALL,
        "sklearn-crfsuite, pickled",
        *(
            lambda f=f, p=p: f(p).predict_single(first)
            for f, p in zip(loads, (ours, theirs), strict=True)
        ),
    )

    def open_and_tag(library: Any) -> None:
        opened = library.Tagger()
        opened.open(crf.modelfile.name)
        opened.tag(first)

    opens = (partial(open_and_tag, library) for library in (our_pycrfsuite, pycrfsuite))
    yield Case("load, tagger, and tag", DROP_IN, "python-crfsuite", *opens)
    jieba.setLogLevel("ERROR")
    loads = Segmenter.pretrained, rjieba.Jieba
    cuts = (lambda load=load: load().cut(data.texts[0]) for load in loads)
    yield Case("load, bundled segmenter, and cut", CALL, "rjieba", *cuts)
