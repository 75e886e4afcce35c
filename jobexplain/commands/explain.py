"""`jobexplain explain`."""

import sys
from argparse import Namespace
from pathlib import Path

from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.remote.clusters import load_clusters
from jobexplain.text.uploads import read_uploads


def run(options: Namespace) -> None:
    if options.files:
        collection = read_uploads((name, Path(name).read_bytes()) for name in options.files)
    else:
        collection = collect(load_clusters()[options.cluster], options.job)
    sys.stdout.buffer.write(explain(collection, options.job).to_json())
