"""The readers of process listings, in the order in which they are tried."""

from jobexplain.text.block import Reader

READERS: tuple[Reader, ...] = ()
