"""`tagloom segment`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tagloom.cli import options, output
from tagloom.cli.progress import counting_lines
from tagloom.formats.text import STANDARD_INPUT, is_stored, read_blocks
from tagloom.native.threads import stream_map
from tagloom.tasks.segmentation.segmenter import Segmenter


def segment(
    files: options.Inputs = None,
    model: options.Model = None,
    dictionary: options.Dictionaries = None,
    hints: Annotated[
        list[Path] | None, Option(help="Words for the model to weigh. May be repeated.")
    ] = None,
    dictionary_format: options.WordListFormat = "auto",
    dictionary_encoding: options.DictionaryEncoding = None,
    search: Annotated[
        bool, Option("--search", help="Also give the shorter words inside long ones.")
    ] = False,
    json: Annotated[
        bool, Option("--json", help="A JSON list for each line, with its whitespace tokens.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Cut text into words: a line out for each line in. The default model is for Chinese."""
    segmenter = Segmenter.load(model) if model else Segmenter.pretrained()
    for paths, hint in ((hints, True), (dictionary, False)):
        for path in paths or ():
            segmenter.load_dictionary(
                path, hint=hint, format=dictionary_format, encoding=dictionary_encoding or encoding
            )

    def render(block: str) -> tuple[bytes, int]:
        if not (json or search):
            return segmenter.cut_lines_to_utf8(block), block.count("\n")
        lines = [segmenter.cut(line, search) for line in block[:-1].split("\n")]
        text = "".join(map(output.json_line if json else _spaced, lines))
        return output.encoded(text), len(lines)

    for file in files or [STANDARD_INPUT]:
        # Threads read ahead. On a pipe or terminal that would hold back an answer that is due.
        n_jobs = jobs if is_stored(file) else 1
        with counting_lines(file, quiet=quiet) as advance:
            for data, n_lines in stream_map(render, read_blocks(file, encoding), n_jobs):
                output.write_bytes(data)
                advance(n_lines)


def _spaced(tokens: list[str]) -> str:
    return " ".join(filter(None, map(str.strip, tokens))) + "\n"
