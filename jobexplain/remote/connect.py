"""Opens the kind of connection that a cluster's entry asks for."""

from contextlib import AbstractContextManager

from jobexplain.remote.clusters import Cluster
from jobexplain.remote.connection import Connection


def connect(cluster: Cluster) -> AbstractContextManager[Connection]:
    """Raises Unreachable."""
    raise NotImplementedError
