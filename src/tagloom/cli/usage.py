"""The examples at the foot of each command's help. They all run in a clone's examples/data."""

EXAMPLES = {
    "tagloom": [
        "echo 今天下雨 | tagloom segment",
        "tagloom explain 商品和服务",
        "tagloom train segmenter --help",
    ],
    "segment": [
        "tagloom segment text.txt > cut.txt",
        "tagloom segment text.txt --dictionary dictionary.txt --json",
    ],
    "analyze": ["echo 王小明在深圳学习汉语。 | tagloom analyze", "tagloom analyze text.txt --json"],
    "train segmenter": [
        "tagloom train segmenter words.txt -o words.model",
        "tagloom train segmenter words.txt --resume words.model -o more.model",
    ],
    "train tagger": [
        "tagloom train tagger entities.txt --features ner -o ner.model",
        "tagloom train tagger entities.txt --template template.txt -o crf.model",
    ],
    "train classifier": [
        "tagloom train classifier names.csv --features name -o names.model",
        "tagloom train classifier names.csv -o text.model --report text.html",
    ],
    "train analyzer": ["tagloom train analyzer tagged.txt -o analyzer.model"],
    "tag": [
        "tagloom tag entities-test.txt -m crf.model --marginals",
        "echo Ada lives in Oslo | tagloom tag -m ner.model --format words",
    ],
    "classify": ["echo 欧阳婷 | tagloom classify -m names.model --probabilities"],
    "evaluate": [
        "tagloom evaluate entities-test.txt -m ner.model --report ner.html",
        "tagloom evaluate words.txt --predicted words.txt --json",
    ],
    "explain": [
        "tagloom explain 商品和服务 --expected '商品 和服 务'",
        "tagloom explain 王小明在深圳 --stage entities",
        "tagloom explain 'Ada lives in Oslo' -m ner.model",
    ],
    "inspect": ["tagloom inspect ner.model --top 3"],
}


def epilog(command: str) -> str:
    return "\n".join(["Examples:", *(f"  {line}" for line in EXAMPLES[command])])
