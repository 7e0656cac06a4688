"""One self-contained HTML page about a model and its mistakes, and the charts on it."""

from tagloom.report.charts import learning_curve
from tagloom.report.page import Report

__all__ = ["Report", "learning_curve"]
