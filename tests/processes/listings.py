"""Small listings, and what the product makes of them."""

from jobexplain.model.processes import Listing
from jobexplain.processes.forest import forests
from tests.support import snapshot_of

AUX = "USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND\n"
EF = "UID          PID    PPID  C STIME TTY          TIME CMD\n"
TOP = "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n"


def aux(pid, command, user="ann", tty="?", start="08:00", cpu=0.0, rss=900, state="S"):
    return f"{user:<8} {pid:>7} {cpu:>4} 0.0   9000 {rss:>5} {tty:<8} {state:<4} {start}   0:07 {command}\n"


def ef(pid, ppid, command, user="ann"):
    return f"{user:<8} {pid:>7} {ppid:>7}  0 08:00 ?        00:00:07 {command}\n"


def top(pid, command="solve", memory="912344 401220  18440", cpu=99.0, time="5:00.00", state="R"):
    return f"{pid:>7} ann       20   0  {memory} {state} {cpu:>5}   0.6 {time:>9} {command}\n"


def listings_of(*texts):
    return snapshot_of(*texts).all(Listing)


def processes_of(text):
    return [process for listing in listings_of(text) for process in listing.processes]


def forests_of(*texts):
    return forests(snapshot_of(*texts))


def nodes_of(*texts):
    (forest,) = forests_of(*texts)
    return {node.process.pid: node for node in forest.nodes}


def parents_of(*texts):
    return {pid: node.ppid for pid, node in nodes_of(*texts).items()}
