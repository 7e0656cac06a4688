"""A drop-in for jieba 0.42, on the bundled Chinese model. It has no keyword extraction."""

from tagloom.compat.jieba.tokenizer import Tokenizer, dt

__all__ = ["Tokenizer", "dt"]

add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize


def setLogLevel(log_level: int | str) -> None:
    """Nothing is ever logged."""


def enable_parallel(processnum: int | None = None) -> None:
    """One thread is quicker here than jieba's processes."""


def disable_parallel() -> None:
    pass
