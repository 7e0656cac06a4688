import os
import random

import numpy as np
import pytest
from support import FUZZ_RUNS, ROOT, SENTENCES

import tagloom
from tagloom import Segmenter, TagloomError
from tagloom.formats import model_file


@pytest.fixture
def saved(small, tmp_path):
    small.add_word("岚语舟", tag="nz")
    small.save(tmp_path / "small.model")
    return tmp_path / "small.model"


def test_a_loaded_model_is_the_saved_one(small, saved, tmp_path):
    loaded = tagloom.load(saved)
    assert loaded.get_params() == small.get_params() and loaded.history_ == small.history_
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_a_segmenter_of_format_version_1_opens():
    segmenter = tagloom.load(ROOT / "tests/models/segmenter-v1.tagloom")
    assert segmenter.cut_batch(map("".join, SENTENCES[:4])) == SENTENCES[:4]
    assert segmenter.cut("岚语舟的圖書館有苹果") == ["岚语舟", "的", "圖書館", "有", "苹", "果"]


def test_t1_a_damaged_file_is_named(saved):
    good = saved.read_bytes()
    damaged = [b"", good[:10], good[: len(good) // 2], good[:-1], good + b"\0", b"hello"]
    for at in random.Random(0).sample(range(len(good)), 300):
        damaged.append(good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :])
    for data in damaged:
        saved.write_bytes(data)
        with pytest.raises(TagloomError, match="small.model"):
            tagloom.load(saved)


def test_missing_files_and_folders_are_named(small, tmp_path):
    for action in (tagloom.load, small.save):
        for path in (tmp_path / "no" / "model", tmp_path):
            with pytest.raises(TagloomError, match=path.name):
                action(path)


def test_a_later_format_asks_for_an_upgrade(saved):
    fields, arrays = model_file.unpack(saved.read_bytes())
    saved.write_bytes(model_file.pack(model_file.Contents(fields | {"version": 99}, arrays)))
    with pytest.raises(TagloomError, match="upgrade tagloom"):
        tagloom.load(saved)


def tampered(data):
    """Files with valid checksums, each with one field or array spoilt."""
    fields, arrays = model_file.unpack(data)
    chooser = random.Random(0)
    for name in fields:
        for value in (None, -1, 10**6, "x", [], [1], [{}], {}, {"x": 1}):
            yield model_file.pack(model_file.Contents(fields | {name: value}, arrays))
    for _ in range(FUZZ_RUNS):
        name = chooser.choice(sorted(arrays))
        array = arrays[name].copy()
        if array.size and chooser.random() < 0.7:
            value = chooser.choice([-1, -2, 0, 3, 255, 2**21, 2**31 - 1, -(2**31), np.nan, np.inf])
            with np.errstate(all="ignore"):
                array.flat[chooser.randrange(array.size)] = np.array(value).astype(array.dtype)
        else:
            array = chooser.choice(
                [
                    array[1:],
                    array[:0],
                    array.ravel(),
                    array.T,
                    array.astype(np.float16) if not array.size else array.view(np.uint8),
                    np.concatenate([array, array]),
                ]
            )
        yield model_file.pack(model_file.Contents(fields, arrays | {name: array}))


def test_a_tampered_segmenter_is_refused_or_safe(saved):
    refused = 0
    for data in tampered(saved.read_bytes()):
        saved.write_bytes(data)
        try:
            segmenter = tagloom.load(saved)
        except TagloomError as error:
            refused += "small.model" in str(error)
            continue
        text = "今天下雨，ＡＢ图书馆12个"
        assert "".join(segmenter.partial_fit([["新词", "图书"]]).cut(text)) == text
    assert refused > 100


def test_a_failed_save_leaves_the_old_file(small, saved, monkeypatch):
    before = saved.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(TagloomError, match="small.model: No space"):
        small.partial_fit([["新词"]]).save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_saving_keeps_permissions_and_links(small, saved):
    saved.chmod(0o600)
    link = saved.with_name("link")
    link.symlink_to(saved)
    small.save(link)
    assert link.is_symlink() and saved.stat().st_mode & 0o777 == 0o600


def test_the_file_needs_nothing_else(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("电影院\n", encoding="utf-8")
    Segmenter(lexicon=words, max_iter=np.int64(3)).fit(SENTENCES).save(tmp_path / "model")
    words.unlink()
    assert b"words.txt" not in (tmp_path / "model").read_bytes()
    assert tagloom.load(tmp_path / "model").max_iter == 3
