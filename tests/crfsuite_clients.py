"""Run real users of python-crfsuite on made-up inputs, on our drop-in or not, and print JSON."""

import json
import pickle
import random
import sys
from pathlib import Path

from support import chunked, entities

if sys.argv[1] == "ours":
    import tagloom

    tagloom.compat.install()

import nltk
import probablepeople
import pycrfsuite
import usaddress
from pythainlp.chunk.crfchunk import CRFChunkParser
from pythainlp.tokenize import crfcut, han_solo

chooser = random.Random(0)


def made_up(*parts, between=" "):
    choices = [part.split("|") for part in parts]
    return [between.join(filter(None, map(chooser.choice, choices))) for _ in range(300)]


addresses = made_up(
    "12|4071|9B|PO Box 77", "N.|West|", "Alder|5th|Lake Shore", "St|Avenue,|Rd.", "Apt 3|#12|",
    "Dover,|Salt Fork|", "OH|Texas|", "43001|75001-1234|",
)  # fmt: skip
names = made_up(
    "Dr.|Mrs|", "Ada|Bo|J. R.|Blue Fox", "May|(Kit)|& Sons|", "Lind|van Oslo|Trading", "Jr.|LLC|"
)
thai = made_up(
    "ฉัน|แมว|นักเรียน", "กิน|ชอบ|อ่าน", "ข้าว|หนังสือ|ปลา", " |ครับ |", "วันนี้|เขา|", "ฝนตก|ไปตลาด 25 บาท",
    between="",
)  # fmt: skip
tagged = made_up(
    "ฉัน/PPRS|แมว/NCMN", "กิน/VACT|ชอบ/VSTA", "ปลา/NCMN|", "ที่/RPRE|มาก/ADVN|", "บ้าน/NCMN"
)
chunker = CRFChunkParser()

sentences = [list(zip(*pair, strict=True)) for pair in zip(*entities(300), strict=True)]
nltk.data.path.append(str(Path.cwd()))
tagger = nltk.tag.CRFTagger()
tagger.train(sentences[:200], str(Path("nltk.crfsuite").resolve()))

results = {
    "library": pycrfsuite.Tagger.__module__.split(".")[0],
    "usaddress": list(map(usaddress.parse, addresses)),
    "probablepeople": list(map(probablepeople.parse, names)),
    "crfcut": list(map(crfcut.segment, thai)),
    "han_solo": list(map(han_solo.segment, thai)),
    "chunks": [chunker.parse([tuple(w.split("/")) for w in line.split()]) for line in tagged],
    "pickle": pickle.loads(Path("crf.pickle").read_bytes()).predict(chunked(200, 1)[0]).tolist(),
    "nltk": tagger.accuracy(sentences[200:]),
}
json.dump(results, sys.stdout)
