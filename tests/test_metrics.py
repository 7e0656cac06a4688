import random

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report

from tagloom import TagloomError
from tagloom.metrics import label_scores, span_scores


@pytest.mark.parametrize(
    ("marks", "strict"),
    [("BI", None), ("BIES", None), ("BI", "IOB2"), ("BIES", "IOBES"), ("BILU", "BILOU")],
)
def test_span_scores_equal_seqeval(marks, strict):
    chooser, labels = random.Random(0), ["O", *(f"{m}-{kind}" for m in marks for kind in "XY")]
    gold = [chooser.choices(labels, k=chooser.randint(1, 8)) for _ in range(500)]
    predicted = [[chooser.choice([y, y, y, *chooser.sample(labels, 1)]) for y in s] for s in gold]
    mode = {"mode": "strict", "scheme": getattr(seqeval_schemes, strict)} if strict else {}
    expected = classification_report(gold, predicted, output_dict=True, **mode)
    scores = span_scores(gold, predicted, *(("strict", strict) if strict else ()))
    for name, counts in (scores.by_type | {"micro avg": scores}).items():
        ours = [counts.precision, counts.recall, counts.f1, counts.gold]
        assert ours == pytest.approx(list(expected[name].values()))


@pytest.mark.parametrize(
    ("gold", "predicted", "rule"),
    [
        ("B-LOC I-LOC O B-PER", "I-LOC I-LOC O B-PER", "strict IOB2"),
        ("S-LOC O B-ORG E-ORG", "S-LOC O B-ORG I-ORG", "strict BIOES"),
    ],
)
def test_e1_ill_formed_spans_earn_nothing_strictly(gold, predicted, rule):
    strict, lenient = (
        span_scores([gold.split()], [predicted.split()], name) for name in ("strict", "conlleval")
    )
    assert (strict.precision, strict.recall, strict.f1, strict.rule) == (1, 1 / 2, 2 / 3, rule)
    assert (lenient.f1, lenient.rule) == (1, "conlleval")


def test_e2_no_entities_and_empty_tags():
    scores = span_scores([["O"] * 3], [["O", "B-ORG", "O"]])
    assert (scores.predicted, scores.precision, scores.f1) == (1, 0, 0)
    assert span_scores([["O"]], [["O"]]).f1 == 0
    with pytest.raises(TagloomError, match="position 1"):
        span_scores([["O", ""]], [["O", ""]])


def test_e3_parts_of_speech_are_not_spans():
    gold, predicted = [["NOUN", "NOUN", "VERB", "INTJ"]], [["NOUN", "VERB", "VERB", "INTJ"]]
    scores = label_scores(gold, predicted)
    assert scores.accuracy == 3 / 4 and scores.by_label["NOUN"].gold == 2
    assert list(scores.by_label) == ["INTJ", "NOUN", "VERB"]
    assert scores.confusion["NOUN", "VERB"] == 1 and scores.confusion["VERB", "NOUN"] == 0
    with pytest.raises(TagloomError, match="'NOUN' is not a span label"):
        span_scores(gold, predicted)


def test_sides_of_different_lengths_are_refused():
    with pytest.raises(TagloomError, match="sequence 1: 1 gold labels and 2"):
        label_scores([["a"], ["a"]], [["a"], ["a", "b"]])
