"""`jobexplain collect`."""

import sys
from argparse import Namespace
from pathlib import Path

from jobexplain.collect import collect
from jobexplain.model.errors import BadInput
from jobexplain.remote.clusters import choose_cluster
from jobexplain.text.collected_file import write_collected


def run(options: Namespace) -> None:
    content = write_collected(collect(choose_cluster(options.cluster), options.job)).encode()
    if options.output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        Path(options.output).write_bytes(content)
    except OSError as error:
        raise BadInput(f"{options.output} cannot be written: {error.strerror}.") from error
