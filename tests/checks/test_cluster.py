import shutil

import pytest
from msgspec.structs import replace

from jobexplain.checks.cluster import check_cluster
from jobexplain.processes.probe import PROBE_TOOLS
from jobexplain.remote.clusters import Cluster
from tests.lab.sshd import running_sshd
from tests.schedulers.hyperqueue import stand_in
from tests.schedulers.hyperqueue.outputs import answers, worker
from tests.support import free_port

over_ssh = pytest.mark.parametrize("way", ["paramiko", "system"])


def outcomes_of(cluster):
    return {outcome.subject: outcome for outcome in check_cluster(cluster)}


def statuses(outcomes):
    return {subject: outcome.status for subject, outcome in outcomes.items()}


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture
def hyperqueue(sshd, tmp_path):
    """Checks a stand-in `hq`. The login host and the node n1 are a real sshd."""

    def check(served=None, extra="", known_hosts=None, **entry):
        served = answers(workers=[worker(1)]) if served is None else served
        (tmp_path / "hq").write_text(stand_in.script(served, tmp_path / "calls", "No running instance of HQ found"))
        (tmp_path / "hq").chmod(0o755)
        entry = {"setup": f"PATH={tmp_path}:$PATH", **entry}
        config = sshd.client_config(tmp_path, extra, known_hosts)
        return outcomes_of(Cluster(name="hq", scheduler="hyperqueue", host="login", ssh_config=config, **entry))

    return check


@over_ssh
def test_the_entrys_server_is_asked_and_its_workers_node_is_probed(hyperqueue, tmp_path, way):
    assert statuses(hyperqueue(server_dir="/srv/hq", ssh=way)) == {"SSH": "ok", "commands": "ok", "node n1": "ok"}
    assert "--server-dir /srv/hq --output-mode json server info" in (tmp_path / "calls").read_text()


def test_a_server_that_does_not_run_fails_with_its_own_words(hyperqueue):
    outcomes = hyperqueue(served={})
    assert statuses(outcomes) == {"SSH": "ok", "commands": "failed"}
    assert "No running instance" in outcomes["commands"].text
    assert "server_dir" in outcomes["commands"].mend


def test_without_a_node_that_is_up_node_access_is_not_called_good(hyperqueue):
    assert statuses(hyperqueue(served=answers())) == {"SSH": "ok", "commands": "ok", "nodes": "warning"}


@over_ssh
def test_an_unknown_host_key_a_refused_key_and_a_closed_port_each_get_their_own_mend(hyperqueue, way):
    assert "known_hosts" in hyperqueue(known_hosts="", ssh=way)["SSH"].mend
    assert "authorized_keys" in hyperqueue(extra="Host login\n User no-such-user", ssh=way)["SSH"].mend
    closed = hyperqueue(extra=f"Host login\n Port {free_port()}", ssh=way)
    assert statuses(closed) == {"SSH": "failed"}
    assert "sshd runs" in closed["SSH"].mend


@over_ssh
def test_a_login_host_that_forwards_nothing_is_named_as_the_cause(hyperqueue, sshd, way):
    keys = sshd.folder / "key.pub"
    plain = keys.read_text()
    keys.write_text(f"no-port-forwarding {plain}")
    try:
        node = hyperqueue(ssh=way)["node n1"]
    finally:
        keys.write_text(plain)
    assert node.status == "failed"
    assert "TCP forwarding" in node.mend


def test_a_node_without_one_of_the_probes_tools_fails(hyperqueue, tmp_path):
    for tool in {"sh", *PROBE_TOOLS} - {"awk"}:
        (tmp_path / tool).symlink_to(shutil.which(tool))
    node = hyperqueue(setup=f"PATH={tmp_path}")["node n1"]
    assert (node.status, node.text) == ("failed", "No processes can be listed: the probe needs awk (exit status 1)")


def test_a_working_slurm_passes_on_three_of_its_nodes(slurm_lab):
    outcomes = outcomes_of(slurm_lab.cluster)
    assert [subject.split()[0] for subject in outcomes] == ["SSH", "commands", "accounting", "node", "node", "node"]
    assert set(statuses(outcomes).values()) == {"ok"}


def test_commands_that_are_not_on_the_path_point_to_setup(slurm_lab):
    setup = "mkdir -p ~/bare; ln -sf /bin/sh ~/bare; PATH=~/bare"
    outcomes = outcomes_of(replace(slurm_lab.cluster, setup=setup))
    assert statuses(outcomes) == {"SSH": "ok", "commands": "failed"}
    assert "`setup`" in outcomes["commands"].mend


def with_slurm_conf(lab, edit):
    setup = f"conf=$(mktemp ~/conf.XXXXXX); sed '{edit}' /etc/slurm/slurm.conf >$conf; export SLURM_CONF=$conf"
    return outcomes_of(replace(lab.cluster, setup=setup))


def test_a_controller_that_does_not_answer_fails(slurm_lab):
    outcomes = with_slurm_conf(slurm_lab, "1i SlurmctldPort=6999\\nMessageTimeout=1")
    assert statuses(outcomes) == {"SSH": "ok", "commands": "failed"}
    assert "slurmctld" in outcomes["commands"].mend


def test_missing_accounting_is_a_warning(slurm_lab):
    outcomes = with_slurm_conf(slurm_lab, "/^AccountingStor/d")
    assert {subject: status for subject, status in statuses(outcomes).items() if status != "ok"} == {
        "accounting": "warning"
    }
    assert "accounting storage is disabled" in outcomes["accounting"].text


@pytest.mark.parametrize(("level", "warned"), [("None", True), ("Operator", False)])
def test_private_data_is_a_warning_unless_the_account_is_an_operator(slurm_lab, level, warned):
    # The answers are edited on their way, since reconfiguring the lab would disturb other tests' jobs.
    setup = (
        "scontrol() { command scontrol \"$@\" | sed '/^PrivateData/s/none/jobs,events/'; }; "
        f'sacctmgr() {{ case $* in *AdminLevel) echo {level};; *) command sacctmgr "$@";; esac; }}; '
        "export -f scontrol sacctmgr; mkdir -p ~/bash; ln -sf /bin/bash ~/bash/sh; PATH=~/bash:$PATH"
    )
    warnings = [each.text for each in check_cluster(replace(slurm_lab.cluster, setup=setup)) if each.status != "ok"]
    assert warnings == ["`PrivateData` in slurm.conf hides other users' current jobs from svc."] * warned


def test_a_working_grid_engine_passes_and_one_in_a_wrong_cell_fails(gridengine_lab):
    gridengine_lab.reset()
    a_job_has_ended = gridengine_lab.admin("qacct -j 2>/dev/null | head -n 2")
    outcomes = outcomes_of(gridengine_lab.cluster)
    assert outcomes.pop("accounting").status == ("ok" if "qname" in a_job_has_ended else "warning")
    assert statuses(outcomes) == dict.fromkeys(["SSH", "commands", "node node1", "node node2"], "ok")
    wrong = outcomes_of(replace(gridengine_lab.cluster, setup="export SGE_CELL=wrong"))
    assert statuses(wrong) == {"SSH": "ok", "commands": "failed"}
