"""Corpora that Dask's workers read and keep. It needs the extra `tagloom[dask]`."""

from tagloom.cluster.files import Files

__all__ = ["Files"]
