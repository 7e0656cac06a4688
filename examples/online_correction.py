"""Mend one mistake of a finished model, without training it again."""

from tagloom import Segmenter

RIGHT = ["他", "研究", "生命", "起源"]
OTHERS = ["她是一名研究生", "我们研究生命科学", "生命在于运动"]

segmenter, text = Segmenter.pretrained(), "".join(RIGHT)
print(segmenter.explain(text, expected=RIGHT).to_text(top=1))

before = segmenter.cut_batch([text, *OTHERS])
segmenter.partial_fit([RIGHT])
after = segmenter.cut_batch([text, *OTHERS])

# The step is the smallest that makes this sentence right, so only close kin can change with it.
for old, new in zip(before, after, strict=True):
    print(" ".join(old), "(as before)" if old == new else f"→ {' '.join(new)}")
