"""The rules that look for trouble. Of two equal findings the earlier leads."""

from jobexplain.processes.rules.crowding import same_cores, too_many_threads
from jobexplain.processes.rules.gpus import unused_gpus
from jobexplain.processes.rules.idle import idle
from jobexplain.processes.rules.memory import memory_near_limit
from jobexplain.processes.rules.orphans import orphans
from jobexplain.processes.rules.ranks import uneven_ranks
from jobexplain.processes.rules.starved import overloaded_node, short_of_cpu
from jobexplain.processes.rules.states import io_wait, stopped, zombies
from jobexplain.processes.rules.threads import ambiguous_main_thread, uneven_threads
from jobexplain.processes.rules.unread import unread_nodes
from jobexplain.processes.rules.unused import idle_nodes, unused_cpus
from jobexplain.processes.rules.workers import idle_hq_worker, idle_workers

TROUBLE = (
    memory_near_limit,
    stopped,
    io_wait,
    zombies,
    orphans,
    idle_hq_worker,
    idle_workers,
    unused_gpus,
    same_cores,
    too_many_threads,
    short_of_cpu,
    overloaded_node,
    uneven_threads,
    uneven_ranks,
    idle_nodes,
    idle,
    unused_cpus,
    unread_nodes,
    ambiguous_main_thread,
)
