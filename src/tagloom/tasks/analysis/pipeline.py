"""From cut texts to their analyses. Loops over words are left to built-ins, which are quicker."""

from collections.abc import Mapping
from itertools import accumulate, filterfalse, repeat
from operator import itemgetter

from tagloom.native.records import untrack_all
from tagloom.tasks.analysis import entities
from tagloom.tasks.analysis.results import Analysis, Entity, Token
from tagloom.tasks.tagging.tagger import Tagger

_WHITESPACE_TAG = "x"  # as in jieba
_WORD_AND_TAG = itemgetter(*map(Token._fields.index, ("text", "pos")))


def tags_of(tokens: list[str], pos: Tagger, own: Mapping[str, str]) -> list[str]:
    """Whitespace is no context to the tagger, and the user's `own` tags prevail."""
    words = _words(tokens)
    return _completed(tokens, words, pos.predict_single(words), own)


def analyses(
    texts: list[str], cuts: list[list[str]], pos: Tagger, ner: Tagger, own: Mapping[str, str]
) -> list[Analysis]:
    results: list[Analysis] = []
    all_words = list(map(_words, cuts))
    passages: list[tuple[int, list[Token]]] = []
    pairs = []
    for cut, words, tags in zip(cuts, all_words, pos.predict(all_words), strict=True):
        ends, tags = list(accumulate(map(len, cut), initial=0)), _completed(cut, words, tags, own)
        tokens = list(map(tuple.__new__, repeat(Token), zip(cut, ends, ends[1:], tags)))  # noqa: B905
        untrack_all(tokens)
        for passage in [tokens] if len(words) == len(cut) else entities.passages(tokens):
            passages.append((len(results), passage))
            pairs.append(list(map(_WORD_AND_TAG, passage)))
        results.append(Analysis(tokens, []))
    for (number, tokens), labels in zip(passages, ner.predict(pairs), strict=True):
        spans = (
            entities.with_user_tags(labels, [own.get(token.text) for token in tokens])
            if own
            else entities.spans_of(labels)
        )
        for first, last, kind in spans:
            start, end = tokens[first].start, tokens[last - 1].end
            results[number].entities.append(Entity(texts[number][start:end], start, end, kind))
    return results


def _words(tokens: list[str]) -> list[str]:
    return list(filterfalse(str.isspace, tokens))


def _completed(
    tokens: list[str], words: list[str], tags: list[str], own: Mapping[str, str]
) -> list[str]:
    tags = list(map(own.get, words, tags)) if own else tags
    if len(words) == len(tokens):
        return tags
    rest = iter(tags)
    return [_WHITESPACE_TAG if token.isspace() else next(rest) for token in tokens]
