"""`tagloom train`."""

import typer

from tagloom.cli.train import analyzer, classifier, segmenter, tagger

app = typer.Typer(help="Train a model.", no_args_is_help=True)
app.command()(segmenter.segmenter)
app.command()(tagger.tagger)
app.command()(classifier.classifier)
app.command()(analyzer.analyzer)
