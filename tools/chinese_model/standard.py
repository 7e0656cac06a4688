"""The bundled model's idea of a word, between two sources that disagree.

The treebank splits what users expect whole (运动 员, 1998 年, 周 星驰). jieba's dictionary lists
phrases (很大, 一位, 本报记者). So the first is merged and the second is pruned. The thresholds
were chosen on the development sets of `benchmarks/bundled_model.py`.
"""

import re
from collections.abc import Container
from pathlib import Path

from sources import Entry, Token, treebank

from tagloom.features.lexicon import COMMON_COUNT

MERGED = "merged"  # in place of a part of speech

_NUMERALS = "一二两三四五六七八九十百千万亿几多数余"
_COUNTED = re.compile(f"第?[{_NUMERALS}]+[^{_NUMERALS}月]")
_DATE = re.compile(r"[0-9〇○零一二三四五六七八九]{4}年|[0-9一二三四五六七八九十]+[月日]")
_LATIN_THEN_DIGIT = re.compile("[A-Za-z][0-9]")
_NAME_TAGS = ("nr", "nrt", "ns")


def merged_treebank(
    corpora: Path, part: str, dictionary: dict[str, Entry]
) -> tuple[list[list[Token]], dict[str, Entry]]:
    """A part of the treebank cut to this standard, and the dictionary's entries that are words."""
    attested = {token.word for tokens in treebank(corpora, "train") for token in tokens}
    words = pruned(dictionary, attested)
    return [resegmented(sentence, words) for sentence in treebank(corpora, part)], words


def pruned(dictionary: dict[str, Entry], attested: Container[str]) -> dict[str, Entry]:
    """The entries that are words. The treebank vouches for those that it has."""
    return {
        word: entry
        for word, entry in dictionary.items()
        if word in attested or not _is_noise(word, entry)
    }


def _is_noise(word: str, entry: Entry) -> bool:
    frequency, tag, _ = entry
    if len(word) >= 4 and tag not in _NAME_TAGS:
        return len(word) > 4 or tag == "nt" or frequency < (4 if tag == "i" else 30)
    return (
        frequency < 4
        or (len(word) == 2 and word[0] in "很最更较已也都太" and tag in ("a", "d", "v"))
        or (tag == "m" and frequency < 10_000 and _COUNTED.fullmatch(word) is not None)
    )


def lexicon(words: dict[str, Entry]) -> dict[str, int]:
    """Counts for `Segmenter(lexicon=...)` that put only dependable words in its common tier."""
    return {
        word: COMMON_COUNT * (frequency >= (300 if len(word) == 2 else 30) and cohesion >= 4)
        for word, (frequency, _, cohesion) in words.items()
        if len(word) > 1
    }


def resegmented(sentence: list[Token], words: dict[str, Entry]) -> list[Token]:
    result: list[Token] = []
    at = 0
    while at < len(sentence):
        spans = (sentence[at : at + size] for size in (3, 2) if at + size <= len(sentence))
        span = next((span for span in spans if _is_one_word(span, words)), [sentence[at]])
        word = "".join(token.word for token in span)
        if result and _LATIN_THEN_DIGIT.fullmatch(result[-1].word[-1] + word[0]):
            result.append(Token(" ", "_", "O"))  # The text had one, and iPhone15 must not be cut.
        if len(span) == 1:
            # A text rule keeps 1,000 whole. Learning it as well would join lists such as 1,2,3.
            result.append(
                span[0]._replace(word=word.replace(",", "") if word[0].isdigit() else word)
            )
        else:
            one_entity = all(token.entity.startswith("I") for token in span[1:])
            result.append(Token(word, MERGED, span[0].entity if one_entity else "O"))
        at += len(span)
    return result


def _is_one_word(span: list[Token], words: dict[str, Entry]) -> bool:
    first, last = span[0], span[-1]
    word = "".join(token.word for token in span)
    if len(span) == 2:
        if len(last.word) == 1 and _DATE.fullmatch(word):
            return True
        is_name = (first.entity, last.entity, first.pos, last.pos) == (
            "B-PER",
            "I-PER",
            "NNP",
            "NNP",
        )
        if is_name and len(first.word) == 1 and len(last.word) <= 2:
            return True
    if word not in words:
        return False
    frequency, tag, cohesion = words[word]
    if len(span) == 2 and last.pos == "SFN" and first.pos in ("NN", "VV", "NNP", "JJ", "SFN", "_"):
        return frequency >= 30
    if len(word) > 4 or (first.pos, last.pos) == ("NNB", "IN"):
        return False
    if len(word) == 4:
        return frequency >= 30 if tag == "i" else frequency >= 300 and tag != "ns"
    if len(word) == 2 and first.pos not in ("NN", "NNP") and cohesion < 9 and frequency < 5000:
        return False  # 放 在, 又 称: free words that often meet
    if (first.pos, last.pos) == ("CD", "NNB"):
        return frequency >= 100_000  # 一个 alone
    least = {"DT": 10_000, "RB": 5000, "MD": 5000, "PFA": 3000}.get(first.pos)
    if least is None and tag in ("m", "r", "d", "c", "l", "mq"):
        least = 5000 if first.pos == "CD" and tag == "m" else 2000
    return frequency >= (least or (30 if len(word) == 2 else 300))
