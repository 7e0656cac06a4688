"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tagloom.formats.dictionary import DictionaryFormat

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="With no file, or with -, read standard input."),
]
Encoding = Annotated[str, Option(help="The encoding of the input. Output is always UTF-8.")]
Json = Annotated[bool, Option("--json", help="Write JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Write a page of curves, scores and errors.")
]
Jobs = Annotated[int | None, Option(min=1, help="Threads to use. The default is every core.")]
WordFormat = Annotated[str, Option(help="auto, words, tagged (word/TAG) or conllu.")]
ColumnFormat = Annotated[str, Option(help="auto, tabs, spaces, conllu, crfsuite, tagged or words.")]
LabelColumn = Annotated[
    str | None, Option(help="Its number from 0, or its name. Else the last, or UPOS.")
]
WordListFormat = Annotated[
    DictionaryFormat, Option(help="jieba is 'word count tag'; words is one word a line.")
]
Model = Annotated[Path | None, Option("--model", "-m", help="A model file.")]
Dictionaries = Annotated[
    list[Path] | None, Option(help="Words that must come out whole. May be repeated.")
]
DictionaryEncoding = Annotated[str | None, Option(help="If it is not that of --encoding.")]
TableFormat = Annotated[str, Option(help="auto, csv, tsv, semicolons, or lines: one column.")]
TextColumn = Annotated[str | None, Option(help="The samples' heading, or number from 0.")]
Header = Annotated[bool | None, Option(help="Whether the first row is one. Else by its words.")]
