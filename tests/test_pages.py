"""Reports and notebook displays, as Chromium shows them."""

import os
import random
import runpy
from collections import Counter

import pytest
from support import ROOT, SENTENCES

from tagloom import Analyzer, Classifier, Segmenter, Tagger, TagloomError, metrics
from tagloom.core.progress import Epoch
from tagloom.report import Report, learning_curve

MARKUP = [
    "<script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    '"><b>&amp;',
    "</td></table>{{7*7}}",
]


@pytest.fixture(scope="module")
def browser():
    opened = runpy.run_path(str(ROOT / "tools" / "browser.py"))["open_browser"]()
    if opened is None:
        assert not os.environ.get("TAGLOOM_REQUIRE_BROWSER"), "Chromium is missing"
        pytest.skip("Chromium and its driver are not here")
    with opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Open a page. Gives a function from a CSS selector to a value for each match."""

    def select(selector, value="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {value})"
        return browser.execute_script(script, selector)

    def show(html, width=1100):
        page = tmp_path / "page.html"
        head = "" if "<html" in html[:200] else '<!DOCTYPE html><meta charset="utf-8">'
        page.write_text(head + html, encoding="utf-8")
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get(page.as_uri())
        assert browser.get_log("browser") == [] and browser.title != "run"
        assert not select("script, img, link, [src], [href]:not([href^='#'])")
        assert select("html", "e.scrollWidth <= innerWidth") == [True]
        return select

    return show


def noisy(labels, count, seed):
    chooser = random.Random(seed)
    y = [chooser.choices(labels, k=8) for _ in range(count)]
    heard = lambda label: label if chooser.random() < 0.8 else chooser.choice(labels)  # noqa: E731
    return [[f"词{chr(0x4E00 + labels.index(heard(label)))}" for label in row] for row in y], y


@pytest.mark.parametrize("n_labels", [4, 50])
def test_a_report_with_chinese_labels(show, n_labels):
    labels = [f"{a}{b}类" for a in "甲乙丙丁戊己庚辛壬癸" for b in "金木水火土"][:n_labels]
    X, y = noisy(labels, 120, seed=1)
    tagger = Tagger("pos", max_iter=4).fit(*noisy(labels, 300, seed=0), dev=(X, y))
    html = Report.of(tagger, X, y).to_html()
    scores, labels = metrics.label_scores(y, tagger.predict(X)), sorted(labels)

    show(html, width=400)
    select = show(html)
    assert select(".findings .cards b") == [f"{100 * scores.accuracy:.2f}"]
    assert select(".scores tbody th") == labels
    recalls = [f"{100 * scores.by_label[label].recall:.2f}" for label in labels]
    assert select(".scores td:nth-child(4)") == recalls
    assert select("polyline", "e.points.length") == [4, 4]

    counts = [f"{scores.confusion[gold, given] or ''}" for gold in labels for given in labels]
    assert select(".confusion td") == counts
    order = [tagger.classes_.index(label) for label in labels]
    weights = tagger.transitions_[[-1, *order]][:, order].ravel()
    assert list(map(float, select(".transitions td"))) == pytest.approx(weights, abs=0.006)
    assert len(set(select(".transitions td", "getComputedStyle(e).backgroundColor"))) > 8
    # Each heat map is whole on the screen, and no heading runs into the next.
    assert select(".scroll", "e.scrollWidth <= e.clientWidth") == [True] * 3
    boxes = select(".confusion thead span", "e.getBoundingClientRect().toJSON()")
    assert all(a["right"] <= b["left"] for a, b in zip(boxes, boxes[1:], strict=False))
    assert len(boxes) == n_labels and min(box["width"] for box in boxes) >= 10

    triples = zip(sum(X, []), sum(y, []), sum(tagger.predict(X), []), strict=True)
    errors = Counter(triple for triple in triples if triple[1] != triple[2])
    (word, gold, given), times = errors.most_common(1)[0]
    assert select(".errors tbody tr:first-child td") == [str(times), word + gold, word + given]
    assert select(".sentence .gold") != select(".sentence .predicted")


def test_a_segmenters_report_sets_the_two_cuts_side_by_side(show):
    segmenter = Segmenter().fit(SENTENCES * 3)
    gold = [["图书", "馆", "明天", "不", "开门"], ["今天", "下雨"]]
    select = show(Report.of(segmenter, iter(gold)).to_html())
    assert select(".findings .cards b")[0] == f"{100 * segmenter.score(gold):.2f}"
    assert select(".confusion tbody th") == list("BMES")
    assert select(".sentence .gold bdi") == ["图书", "馆"]
    assert select(".sentence .predicted bdi") == ["图书馆"]
    (above,), (below,) = (
        select(s, "e.getBoundingClientRect().toJSON()") for s in (".gold", ".predicted")
    )
    assert above["left"] == below["left"] and above["bottom"] <= below["top"]
    assert len(select(".transitions .barred")) == 10


def test_an_analyzers_report_agrees_with_evaluate(show):
    analyzer = Analyzer.pretrained()
    gold = (ROOT / "examples/data/tagged.txt").read_text(encoding="utf-8").splitlines()
    select = show(Report.of(analyzer, gold).to_html())
    expected = [f"{100 * counts.f1:.2f}" for counts in analyzer.evaluate(gold)]
    assert select(".findings .cards div:first-child b") == expected
    assert len(select(".transitions")) == 3


def test_users_text_stays_text(show, browser):
    odd = [*MARKUP, "a\0\x1b\u202e\ud800"]
    shown = [*MARKUP, r"a\x00\x1b\u202e\ud800"]
    X, y = [[[text] for text in odd]] * 3, [odd] * 3
    tagger, classifier = Tagger(scheme=None).fit(X, y), Classifier().fit(X[0], odd)
    for report in (
        Report.of(tagger, X, [odd[::-1]] * 3, title=MARKUP[0], note=MARKUP[1]),
        Report.of(classifier, X[0], odd[::-1], title=MARKUP[0], note=MARKUP[1]),
    ):
        select = show(report.to_html())
        assert select("h1") == [browser.title] == MARKUP[:1]
        assert sorted(select(".scores tbody th")) == sorted(select("h4")) == sorted(shown)
        assert any(MARKUP[2] in note for note in select(".confusion td", "e.title"))

    select = show(tagger.explain(X[0], odd[::-1])._repr_html_())
    assert select("table:first-of-type td:nth-child(2)") == shown
    assert set(shown) <= set(select("bdi"))

    analyzer = Analyzer.pretrained()
    analyzer.add_word(MARKUP[1], tag=MARKUP[2])
    assert show(analyzer.analyze(MARKUP[1])._repr_html_())("bdi") == MARKUP[1:3]
    assert MARKUP[1] in show(analyzer.explain(MARKUP[1])._repr_html_())("em")[0]

    show(report._repr_html_())
    browser.switch_to.frame(0)
    assert browser.find_element("tag name", "h1").text == MARKUP[0]
    browser.switch_to.default_content()


def test_a_notebook_shows_entities_and_opens_the_other_features(show, browser, bundled):
    select = show(Analyzer.pretrained().analyze("王小明 在深圳")._repr_html_())
    assert select("b") == ["PER", "LOC"] and select("bdi")[::2] == ["王小明", "在", "深圳"]

    explanation = bundled.explain("商品和服务")
    select = show(explanation._repr_html_())
    features = [part.feature for part in explanation.positions[0].contributions]

    def seen():
        return list(
            filter(None, select("tr:nth-child(2) bdi", "e.checkVisibility() && e.innerText"))
        )

    assert seen() == features[:3]
    browser.find_element("tag name", "summary").click()
    assert seen() == features


@pytest.mark.parametrize("losses", [[0], [5, 5], [1e7, 3, 0.01], [1e-9, 0], [2, 1, float("inf")]])
def test_a_curve_stays_inside_its_picture(show, losses):
    history = [Epoch(k, 9, loss, {}) for k, loss in enumerate(losses, 1)]
    select = show(learning_curve({MARKUP[0]: history}))
    (heights,) = select("polyline", "[...e.points].map(point => point.y)")
    assert heights == sorted(heights) and 0 < heights[0] <= heights[-1] < 260
    assert min(select("text", "e.getBBox().x")) >= 0
    with pytest.raises(TagloomError, match="fit with dev="):
        learning_curve({"run": history}, "accuracy")
