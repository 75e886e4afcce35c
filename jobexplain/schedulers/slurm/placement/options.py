"""A job in each partition that it names, and in the others that its owner may use."""

from collections.abc import Sequence
from dataclasses import dataclass

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Check
from jobexplain.schedulers.slurm.cluster import Partition
from jobexplain.schedulers.slurm.jobs import NARROWEST_COLUMN, SlurmJob
from jobexplain.schedulers.slurm.placement.demand import Demand
from jobexplain.schedulers.slurm.placement.gates import gates
from jobexplain.schedulers.slurm.placement.trial import MILDEST_FIRST, Trial, trial_of


@dataclass
class Option:
    name: str  # empty when the input does not show the job's partition
    partition: Partition | None
    gates: Sequence[Check]
    trial: Trial | None

    @property
    def refusals(self) -> list[Check]:
        return [gate for gate in self.gates if gate.cause]

    @property
    def trouble(self) -> int:
        """For comparing options: the lower, the nearer the job is to starting there."""
        if self.refusals:
            return len(MILDEST_FIRST) + any(gate.outcome == "never" for gate in self.gates)
        # Nodes that the input does not show may well be fine.
        return MILDEST_FIRST.index(self.trial.obstacle if self.trial else "resources_busy")


def option_in(snapshot: Snapshot, job: SlurmJob, demand: Demand, name: str) -> Option:
    partition = snapshot.get(Partition, name)
    checks = gates(snapshot, job, demand, partition) if partition else []
    return Option(name, partition, checks, trial_of(snapshot, job, demand, name))


def own_options(snapshot: Snapshot, job: SlurmJob, demand: Demand) -> list[Option]:
    """The nearest to starting first."""
    names = [_in_full(snapshot, name) for name in job.partitions]
    shown = snapshot.all(Partition)
    names = names or [shown[0].name if len(shown) == 1 and job.hearsay else ""]
    return sorted((option_in(snapshot, job, demand, name) for name in names), key=lambda option: option.trouble)


@derived
def _in_full(snapshot: Snapshot, name: str) -> str:
    if len(name) < NARROWEST_COLUMN or snapshot.get(Partition, name):
        return name
    longer = [partition.name for partition in snapshot.all(Partition) if partition.name.startswith(name)]
    return longer[0] if len(longer) == 1 else name
