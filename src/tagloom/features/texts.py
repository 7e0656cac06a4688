"""Names and short texts as tokens, so that the features of words can describe them."""

import numpy as np

from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.features.atoms import Tokens
from tagloom.features.unicode import DIGIT, LETTER, SPACE, unicode
from tagloom.native.jit import kernel

_COMPOUND_SURNAMES = """
    欧阳 歐陽 司马 司馬 诸葛 諸葛 上官 东方 東方 夏侯 皇甫 尉迟 尉遲 公孙 公孫 慕容 令狐 长孙 長孫
    宇文 司徒 司空 端木 轩辕 軒轅 钟离 鍾離 闻人 聞人 赫连 赫連 澹台 淳于 太史 申屠 独孤 獨孤 南宫
    南宮 西门 西門 呼延 鲜于 鮮于 濮阳 濮陽 万俟 宗政 公羊 百里 东郭 東郭 拓跋 完颜 完顏 左丘 第五
""".split()
_COMPOUND_KEYS = np.array([ord(name[0]) << 21 | ord(name[1]) for name in _COMPOUND_SURNAMES])


def units_of(texts: list[str]) -> tuple[Tokens, Array]:
    """Each run of letters and digits, and each other character but spaces; and their bounds."""
    codes = code_points("".join(texts))
    starts, bounds = np.empty(2 * len(codes) + 1, np.int64), offsets_of(map(len, texts))
    _split(unicode().properties, codes, bounds, starts)
    return Tokens(codes, starts[: 2 * bounds[-1] + 1]), bounds


@kernel
def _split(properties: Array, codes: Array, bounds: Array, starts: Array) -> None:
    """`bounds` comes in characters and leaves in tokens. Spaces go where tags would."""
    count = at = 0
    for text in range(1, len(bounds)):
        in_run = 0
        while at < bounds[text]:
            kind = properties[codes[at]]
            if not kind & SPACE:
                if not (in_run and kind & (LETTER | DIGIT)):
                    starts[2 * count] = at
                    count += 1
                starts[2 * count - 1] = at + 1
            in_run, at = kind & (LETTER | DIGIT), at + 1
        bounds[text] = count
    starts[2 * count] = at


def given_names(names: list[str]) -> tuple[Tokens, Array]:
    """One token for each Chinese name: what follows its surname. Spaces do not count."""
    codes, starts = code_points("".join(names)), np.zeros(2 * len(names) + 1, np.int64)
    _drop_surnames(unicode().properties, codes, offsets_of(map(len, names)), starts)
    return Tokens(codes, starts), np.arange(len(names) + 1)


@kernel
def _drop_surnames(properties: Array, codes: Array, bounds: Array, starts: Array) -> None:
    for name in range(len(bounds) - 1):
        first = last = starts[2 * name]
        for at in range(bounds[name], bounds[name + 1]):
            codes[last] = codes[at]
            last += properties[codes[at]] & SPACE == 0
        # A name of one character is a given name, and one of four has two surnames.
        surname = min(last - first - 1, 1 + (last - first == 4))
        if last - first == 3:
            opening = np.int64(codes[first]) << 21 | codes[first + 1]
            for key in _COMPOUND_KEYS:
                surname += key == opening
        for at in range(first, last - surname if surname > 0 else first):
            codes[at] = codes[at + surname]
        starts[2 * name + 1] = starts[2 * name + 2] = last - max(surname, 0)
