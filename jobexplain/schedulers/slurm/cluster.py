"""What the controller says of partitions, reservations, licences and its own settings."""

from collections.abc import Hashable
from datetime import datetime

from jobexplain.model.fact import Fact
from jobexplain.model.snapshot import Snapshot


class Named(Fact, frozen=True, kw_only=True):
    name: str

    @property
    def key(self) -> Hashable:
        return self.name


class Partition(Named, frozen=True, kw_only=True):
    """A limit that is not set is math.inf. A list of who may use it is empty when it names nobody in particular."""

    state: str | None = None  # UP, DOWN, DRAIN, INACTIVE
    default: bool | None = None
    hidden: bool | None = None
    nodes: tuple[str, ...] | None = None
    listed_nodes: tuple[str, ...] | None = None  # those that sinfo showed, which a filter may have thinned
    max_time: float | None = None
    min_nodes: int | None = None
    max_nodes: float | None = None
    max_cpus_per_node: float | None = None
    max_memory_per_node: int | None = None
    max_memory_per_cpu: int | None = None
    allow_accounts: tuple[str, ...] | None = None
    deny_accounts: tuple[str, ...] | None = None
    allow_qos: tuple[str, ...] | None = None
    deny_qos: tuple[str, ...] | None = None
    allow_groups: tuple[str, ...] | None = None
    root_only: bool | None = None
    needs_reservation: bool | None = None
    oversubscribe: str | None = None  # NO, EXCLUSIVE, YES:4, FORCE:4
    select_parameters: str | None = None
    qos: str | None = None
    tier: int | None = None
    resume_timeout: float | None = None


class Reservation(Named, frozen=True, kw_only=True):
    start: datetime | None = None
    end: datetime | None = None
    active: bool | None = None
    nodes: tuple[str, ...] = ()
    whole_nodes: bool = True  # or only some of their cores
    flags: tuple[str, ...] = ()
    users: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    licenses: str | None = None

    def admits(self, user: str | None, account: str | None) -> bool:
        """Only by name: a group, a parent account or a list of those who are kept out may admit more."""
        named = [who in listed for who, listed in ((user, self.users), (account, self.accounts)) if listed]
        return bool(named) and all(named)


class License(Named, frozen=True, kw_only=True):
    total: int | None = None
    used: int | None = None
    free: int | None = None


class Setting(Named, frozen=True, kw_only=True):
    """One line of `scontrol show config`."""

    value: str


def setting(snapshot: Snapshot, name: str) -> str | None:
    found = snapshot.get(Setting, name)
    return found.value if found else None
