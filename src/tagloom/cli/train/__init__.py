"""`tagloom train`."""

import typer

from tagloom.cli.train import analyzer, classifier, segmenter, tagger
from tagloom.cli.usage import epilog

app = typer.Typer(help="Train a model.", no_args_is_help=True)
for command in (segmenter.segmenter, tagger.tagger, classifier.classifier, analyzer.analyzer):
    app.command(epilog=epilog(f"train {command.__name__}"))(command)
