"""`tagloom analyze`."""

from typing import Annotated

from typer import Option

from tagloom.cli import options, output
from tagloom.cli.progress import counting_lines
from tagloom.formats.text import STANDARD_INPUT, read_blocks
from tagloom.tasks.analysis.analyzer import Analyzer
from tagloom.tasks.analysis.results import Analysis


def analyze(
    files: options.Inputs = None,
    model: options.Model = None,
    dictionary: options.Dictionaries = None,
    dictionary_format: options.WordListFormat = "auto",
    dictionary_encoding: options.DictionaryEncoding = None,
    json: Annotated[
        bool, Option("--json", help="A JSON object for each line, with offsets and whitespace.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Write word/POS, with brackets round long entities. The default models are for Chinese."""
    analyzer = Analyzer.load(model) if model else Analyzer.pretrained()
    analyzer.set_params(n_jobs=jobs)
    for path in dictionary or ():
        analyzer.load_dictionary(
            path, format=dictionary_format, encoding=dictionary_encoding or encoding
        )
    for file in files or [STANDARD_INPUT]:
        with counting_lines(file, quiet=quiet) as advance:
            for block in read_blocks(file, encoding):
                analyses = analyzer.analyze_batch(block[:-1].split("\n"))
                output.write("".join(_as_json(a) if json else f"{a}\n" for a in analyses))
                advance(len(analyses))


def _as_json(analysis: Analysis) -> str:
    fields = {name: [item._asdict() for item in items] for name, items in vars(analysis).items()}
    return output.json_line(fields)
