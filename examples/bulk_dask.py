"""Cut a file of any size with Dask. Each worker loads the model once.

python examples/bulk_dask.py [FILE]
"""

import sys
from pathlib import Path

import dask.bag
from distributed import Client, WorkerPlugin, get_worker

import tagloom


class Model(WorkerPlugin):
    """Dask sets a plugin up on each worker, also on those that join later."""

    def setup(self, worker: object) -> None:
        self.segmenter = tagloom.Segmenter.pretrained()  # or tagloom.load("my.model")


def cut(lines: list[str]) -> list[str]:
    segmenter = get_worker().plugins["model"].segmenter
    return segmenter.cut_lines("".join(lines)).split("\n")[:-1]


if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else str(Path(__file__).with_name("chinese.txt"))
    # Client("tcp://scheduler:8786") would use a cluster in place of these two local workers.
    with Client(n_workers=2, dashboard_address=None) as client:
        client.register_plugin(Model(), name="model")
        words = dask.bag.read_text(path, blocksize="32MB", encoding="utf-8-sig").map_partitions(cut)
        # words.to_textfiles("cut-*.txt") would leave it to the workers to write the results.
        for partition in words.to_delayed():
            print(*partition.compute(), sep="\n")
