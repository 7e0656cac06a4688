"""More sentences from the treebank's 4,000, by putting other words into them.

The treebank is an encyclopedia. The variants bring in the dictionary's everyday words, names that
no list has, and the pronouns, particles and punctuation of speech.
"""

import itertools
import random
import re
import string
from collections import Counter, defaultdict

from sources import Entry, Token
from standard import MERGED

_SWAPPED_TAGS = ("n", "v", "a", "d", "vn", "ns", "nrt", "r", "t", "i", "nz", "ad", "b")
_SWAP_RATE, _SHORT_VERB_RATE = 0.15, 0.05
_DIGITS = "〇一二三四五六七八九"
_ARABIC_DATE = re.compile("[0-9]{4}年|[1-9][0-9]?[月日]")
_PRONOUNS = ("我", "你", "您", "她", "它", "咱", "俺", "我们", "你们")
PARTICLES = "吧啊呢吗啦呀哦嘛了"
_AFTER_VERBS = ([], ["了"], ["着"], ["过"], ["了", "一下"], ["起来"])
MARKS = ("——", "……", "！", "？", "～", "#", "@", "😀", "👍", "❤")


class Variation:
    def __init__(
        self, sentences: list[list[Token]], dictionary: dict[str, Entry], words: dict[str, Entry]
    ) -> None:
        self._random = random.Random(0)
        self._words = words
        self._by_tag = _replacements(sentences, words)
        tokens = itertools.chain.from_iterable(sentences)
        surnames = {
            t.word[0] for t in tokens if (t.pos, t.entity, len(t.word)) == (MERGED, "B-PER", 3)
        }
        self._chinese_names = [
            word
            for word, entry in dictionary.items()
            if len(word) == 3
            and entry.tag in ("nr", "nrfg")
            and word[0] in surnames
            and _could_be_given_name(dictionary.get(word[1:]))
        ]
        self._foreign_names = [
            word
            for word, entry in dictionary.items()
            if entry.tag == "nrt" and len(word) > 2 and word not in words
        ]

    def of(self, sentence: list[Token]) -> list[str]:
        return [word for token in sentence for word in self._instead_of(token)]

    def _instead_of(self, token: Token) -> list[str]:
        word, choose, chance = token.word, self._random.choice, self._random.random()
        if token.entity == "B-PER" and len(word) in (2, 3):
            return [self.name()]
        if word in ("他", "她", "他们"):
            return [self.name() if chance < 0.3 else choose(_PRONOUNS)]
        if _ARABIC_DATE.fullmatch(word) and chance < 0.2:
            return [self._spelt_out(word[:-1]) + word[-1]]
        if word.isascii() and word.isdigit() and chance < 0.05:
            return [word, choose(",,;、"), str(choose(range(30)))]
        if token.pos == "FW" and chance < 0.4:
            return [self._product_code() if chance < 0.25 else f"{word}{choose(range(30))}"]
        if word in ("，", "。") and chance < 0.08:
            return [choose(PARTICLES), word] if chance < 0.04 else [choose(MARKS)]
        tag = self._words[word].tag if word in self._words else ""
        if tag in _SWAPPED_TAGS and token.pos != "SFN" and chance < _SWAP_RATE:
            return [self.tagged(tag)]
        if token.pos == "VV" and chance > 1 - _SHORT_VERB_RATE:
            manner = [self.tagged(choose("zia")), "地"] if self._random.random() < 0.5 else []
            return [*manner, self.tagged("short verb"), *self._random.choice(_AFTER_VERBS)]
        if token.pos == "NN" and chance > 0.995:
            return [word, "们"]
        return [word]

    def tagged(self, tag: str) -> str:
        candidates, weights = self._by_tag[tag]
        return self._random.choices(candidates, cum_weights=weights)[0]

    def name(self) -> str:
        choose = self._random.choice
        if self._random.random() < 0.25:
            return choose(self._foreign_names)
        given = choose(self._chinese_names)[1 if self._random.random() < 0.8 else 2 :]
        return choose(self._chinese_names)[0] + given

    def _spelt_out(self, number: str) -> str:
        if len(number) == 4:
            year = "".join(_DIGITS[int(digit)] for digit in number)
            return year.replace("〇", self._random.choice("〇○零"))
        tens, units = divmod(int(number), 10)
        return _DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _DIGITS[units] * (units > 0)

    def _product_code(self) -> str:
        """Letters and digits in turn, as in 5G, mp3 and H1N1."""
        alphabets = self._random.sample([string.ascii_letters, string.digits], 2) * 2
        runs = alphabets[: self._random.randint(2, 4)]
        return "".join(
            "".join(self._random.choices(run, k=self._random.randint(1, 3))) for run in runs
        )


def _could_be_given_name(entry: Entry | None) -> bool:
    """The dictionary tags many phrases as names, and those end in an ordinary word."""
    return entry is None or (entry.frequency < 100 and entry.tag in ("nr", "nz", "ns"))


def _replacements(
    sentences: list[list[Token]], words: dict[str, Entry]
) -> dict[str, tuple[list[str], list[float]]]:
    """For each tag, words that the sentences do not tend to split, with cumulative weights."""
    whole = Counter(token.word for sentence in sentences for token in sentence)
    split = Counter(
        a.word + b.word for sentence in sentences for a, b in itertools.pairwise(sentence)
    )
    by_tag = defaultdict(list)
    for word, entry in words.items():
        is_unit = len(word) < 4 or entry.tag in ("i", "nrt") or word in whole
        if entry.frequency >= 30 and is_unit and split[word] <= whole[word]:
            by_tag[entry.tag].append(word)
            if entry.tag == "v" and len(word) == 1:
                by_tag["short verb"].append(word)
    return {
        tag: (group, list(itertools.accumulate(words[word].frequency ** 0.75 for word in group)))
        for tag, group in by_tag.items()
    }
