"""The readers of process listings, in the order in which they are tried."""

from jobexplain.processes.readers.nvidia import read_nvidia_smi
from jobexplain.processes.readers.probe import read_probe
from jobexplain.text.block import Reader

READERS: tuple[Reader, ...] = (read_probe, read_nvidia_smi)
