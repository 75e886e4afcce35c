"""Tests one cluster the way that a look-up reaches it: SSH, the scheduler's commands, then the probe on some nodes."""

import re
from collections.abc import Iterator, Sequence

from jobexplain.collect import collector_of, visit
from jobexplain.model.errors import Unreachable
from jobexplain.model.outcome import Outcome
from jobexplain.model.processes import Search
from jobexplain.processes.probe import PROBE_NAME, PROBE_TOOLS, probe_command, probe_script
from jobexplain.processes.readers.probe import read_probe
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.connection import Result
from jobexplain.schedulers.scheduler import Probe
from jobexplain.schedulers.session import Query, Session, capture_of
from jobexplain.text.reading import read_snapshot

# The probe hides its own errors, so a missing tool would pass for a node without processes.
_NEED_TOOLS = (
    f"for tool in {' '.join(PROBE_TOOLS)}; do "
    'command -v "$tool" >/dev/null || { echo "the probe needs $tool" >&2; exit 1; }; done'
)

_FORWARDING = "See that the login host's sshd_config and authorized_keys allow the account TCP forwarding."
# By the words of paramiko, of ssh or of the node. The first that matches counts.
_MENDS = (
    ("the probe needs", "Install it on the nodes."),
    ("ProxyCommand", 'Set `ssh = "system"` in the clusters file.'),
    ("ssh program", "Install the OpenSSH client on this machine."),
    ("configuration|config file", "Mend that file, or `ssh_config` in the clusters file."),
    ("host key", "Compare the fingerprint with the host's own, then put its key in the known_hosts file."),
    ("prohibited", _FORWARDING),
    ("forwarding request failed", f"{_FORWARDING} If they do, see that the node's sshd answers from there."),
    ("pam_slurm_adopt|no active jobs", "Let the account past pam_slurm_adopt: see docs/clusters.md."),
    (
        "SSH key|permission denied",
        "Give a `User` and an `IdentityFile` without a passphrase in the SSH configuration, add the key to that "
        "account's authorized_keys, and see that PAM admits it: see docs/clusters.md.",
    ),
)
_OTHERWISE = (
    "See that sshd runs there, and that `HostName`, `Port` and `ProxyJump` in the SSH configuration lead to it."
)


def check_cluster(cluster: Cluster) -> Iterator[Outcome]:
    try:
        with visit(cluster) as session:
            if cluster.host:
                yield Outcome("ok", "SSH", f"Signed in to {cluster.host}.")
            checked = collector_of(cluster.scheduler).checks(session)
            yield from checked.outcomes
            if all(outcome.status != "failed" for outcome in checked.outcomes):
                yield from _check_nodes(session, checked.probes)
    except Unreachable as error:
        yield Outcome("failed", "SSH", str(error), _mend(str(error)))


def _check_nodes(session: Session, probes: Sequence[Probe]) -> list[Outcome]:
    if not probes:
        text = "The scheduler names no node that is up, so node access was not tried."
        return [Outcome("warning", "nodes", text, "Check again when a node is up.")]
    tried = list(dict.fromkeys([probes[0], probes[len(probes) // 2], probes[-1]]))
    commands = [(probe.host, f"{_NEED_TOOLS}; {probe_command(probe.arguments)}") for probe in tried]
    return [_node_outcome(result) for result in session.connection.run_on_nodes(commands, probe_script())]


def _node_outcome(result: Result) -> Outcome:
    subject = f"node {result.host}"
    if result.error:
        return Outcome("failed", subject, f"No processes can be listed: {result.error}", _mend(result.error))
    searches = read_snapshot([capture_of(Query(PROBE_NAME), result)], [read_probe]).all(Search)
    if not searches:
        mend = "Give the account a shell there, with no forced command."
        return Outcome("failed", subject, "The probe printed no listing.", mend)
    if blind := searches[0].blind:
        mend = "Give the account the rights that docs/clusters.md lists for nodes."
        return Outcome("warning", subject, f"Jobs' processes cannot be seen: {blind}.", mend)
    return Outcome("ok", subject, "The probe runs.")


def _mend(error: str) -> str:
    return next((mend for words, mend in _MENDS if re.search(words, error, re.IGNORECASE)), _OTHERWISE)
