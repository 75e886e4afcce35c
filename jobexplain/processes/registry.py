"""The readers of process listings, in the order in which they are tried."""

from jobexplain.processes.readers.maqao import read_maqao
from jobexplain.processes.readers.nvidia import read_nvidia_smi
from jobexplain.processes.readers.probe import read_probe
from jobexplain.processes.readers.ps import read_ps
from jobexplain.processes.readers.pstree import read_pstree
from jobexplain.processes.readers.top import read_top
from jobexplain.text.block import Reader

READERS: tuple[Reader, ...] = (read_probe, read_ps, read_top, read_pstree, read_maqao, read_nvidia_smi)
