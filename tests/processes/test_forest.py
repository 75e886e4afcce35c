import pytest

from tests.processes.listings import AUX, EF, TOP, aux, ef, forests_of, nodes_of, parents_of, top
from tests.support import report_of

NODE = AUX + "".join(
    [
        aux(1, "/usr/lib/systemd/systemd", "root"),
        aux(2, "[kthreadd]", "root", rss=0),
        aux(9, "[kworker/0:1]", "root", rss=0),
        aux(300, "python3 /opt/site/watch.py", "root"),
        aux(500, "slurmstepd: [77.extern]", "root"),
        aux(504, "sleep 100000000", "root"),
        aux(507, "slurmstepd: [77.batch]", "root"),
        aux(511, "/bin/bash /var/spool/slurmd/job00077/slurm_script"),
        aux(900, "./solve"),
        aux(910, "./other", "bob"),
        aux(950, "sshd: ann [priv]", "root"),
        aux(951, "sshd: ann@pts/0"),
        aux(952, "-bash", tty="pts/0"),
        aux(960, "ps aux", tty="pts/0"),
    ]
)


def test_parents_are_inferred_and_marked_where_none_are_listed():
    nodes = nodes_of(NODE)
    inferred = {pid: node.ppid for pid, node in nodes.items() if node.ppid_inferred}
    assert inferred == {9: 2, 504: 500, 511: 507, 900: 511, 951: 950, 952: 951, 960: 952}
    assert {pid for pid, node in nodes.items() if node.job == "77"} == {500, 504, 507, 511, 900}


def test_each_process_gets_its_role():
    by_role = {}
    for pid, node in nodes_of(NODE).items():
        by_role.setdefault(node.role, set()).add(pid)
    assert by_role == {
        "system": {1, 300},
        "kernel": {2, 9},
        "launcher": {500, 504, 507, 511},
        "work": {900, 910},
        "viewer": {950, 951, 952, 960},
    }


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (aux(52, "python train.py", "root"), "work"),
        (NODE + aux(52, "python train.py", "root", cpu=99.0), "work"),
        (aux(52, "[solve] <defunct>", "root", rss=0, state="Z"), "work"),
        (aux(52, "bash loop.sh", cpu=99.0), "work"),
        (aux(52, "mpirun -n 4 ./solve", cpu=99.0), "launcher"),
        (aux(52, "grep solve", tty="pts/1"), "viewer"),
        (top(52, "hydra_pmi_+"), "launcher"),
    ],
)
def test_roles_that_a_name_or_a_user_would_get_wrong(text, role):
    assert nodes_of(text)[52].role == role


@pytest.mark.parametrize(("start", "parent"), [("08:00", 20), ("09:30", None)])
def test_with_two_jobs_of_one_user_only_the_start_time_names_a_parent(start, parent):
    scripts = aux(10, "sh /s/job7/slurm_script", start="07:00") + aux(20, "sh /s/job8/slurm_script")
    assert parents_of(scripts + aux(30, "./solve", start=start))[30] == parent


def test_ranks_go_under_their_step_daemon_or_their_mpirun():
    assert parents_of(aux(10, "slurmstepd: [7.0]", "root") + aux(15, "./solve"))[15] == 10
    assert parents_of(aux(10, "mpirun -n 1 ./solve") + aux(15, "./solve") + aux(16, "./x")) == {
        10: None,
        15: 10,
        16: None,
    }


@pytest.mark.parametrize(
    ("command", "job"),
    [
        ("slurmstepd: [77.0]", ("slurm", "77")),
        ("sge_shepherd-77 -bg", ("gridengine", "77")),
        ("-sh /opt/sge/default/spool/n1/job_scripts/77", ("gridengine", "77")),
        ("/bin/bash /var/spool/pbs/mom_priv/jobs/77.head.SC", ("pbs", "77")),
        ("less /var/spool/slurmd/job00077/slurm_script", (None, None)),
    ],
)
def test_descendants_inherit_the_job(command, job):
    node = nodes_of(EF + ef(10, 1, command) + ef(11, 10, "sh") + ef(12, 11, "./solve"))[12]
    assert (node.scheduler, node.job, node.ppid_inferred) == (*job, False)


@pytest.mark.parametrize(("more", "job"), [("", "77"), (aux(30, "bash other.sh"), None)])
def test_a_listing_made_for_a_job_is_that_jobs_only_when_it_has_one_tree(more, job):
    text = f"job_number: 77\nmaster_host: n1\n{AUX}{aux(10, 'bash run.sh')}" + aux(11, " \\_ ./solve") + more
    assert nodes_of(text)[11].job == job


def test_ps_and_top_of_one_host_enrich_each_other():
    node = nodes_of(EF + ef(51, 1, "sh run.sh") + ef(52, 51, "./solve -n 4"), TOP + top(52))[52]
    process = node.process
    assert (node.parent.process.pid, process.command) == (51, "./solve -n 4")
    assert (process.cpu_percent_now, process.cpu_seconds) == (99, 300)


def test_listings_that_share_only_daemons_stay_apart():
    daemons = EF + ef(1, 0, "/sbin/init", "root") + ef(400, 1, "/usr/sbin/sshd", "root")
    assert len(forests_of(daemons + ef(52, 1, "./solve"), daemons + ef(60, 1, "./solve"))) == 2


def test_named_hosts_stay_apart_however_alike():
    row = ef(52, 1, "./solve")
    text = f"[ann@n1 ~]$ ps -ef\n{EF}{row}[ann@n2 ~]$ ps -ef\n{EF}{row}[ann@n1.example ~]$ ps -ef\n{EF}{row}"
    assert [(forest.host, len(forest.listings)) for forest in forests_of(text)] == [("n1", 2), ("n2", 1)]


def test_a_process_that_has_since_gone_raises_nothing():
    whole = "[ann@n1 ~]$ ps aux\n" + AUX + aux(1, "/sbin/init", "root") + aux(52, "./solve", cpu=99.0, state="R")
    stopped = whole + aux(53, "./solve", cpu=99.0, state="T")
    assert "stopped" in [finding.cause for finding in report_of(stopped).findings]
    report = report_of(stopped + whole)
    assert "stopped" not in [finding.cause for finding in report.findings]
    assert len(report.hosts[0].processes) == 3


def test_a_cycle_of_parents_is_cut():
    (forest,) = forests_of(EF + ef(13, 11, "d") + ef(10, 11, "a") + ef(11, 10, "b") + ef(12, 12, "c"))
    assert [(node.process.pid, node.depth) for node in forest.nodes] == [(12, 0), (11, 0), (13, 1), (10, 1)]


def test_a_reused_pid_keeps_both_processes_and_their_children():
    (forest,) = forests_of(EF + ef(10, 1, "a") + ef(11, 10, "b") + ef(10, 1, "c") + ef(12, 10, "d"))
    assert [(node.process.command, node.depth) for node in forest.nodes] == [("a", 0), ("b", 1), ("c", 0), ("d", 1)]


def test_a_chain_deeper_than_the_stack():
    (forest,) = forests_of(EF + "".join(ef(pid + 1, pid, "sh") for pid in range(10, 10_010)))
    assert forest.nodes[-1].depth == 9999


def test_a_launcher_that_names_no_program_is_the_parent_of_the_work_just_after_it():
    rows = aux(100, "hydra_pmi_proxy --pgid 0") + aux(101, "sim") + aux(102, "sim", user="bob") + aux(900, "sim")
    assert parents_of(AUX + rows) == {100: None, 101: 100, 102: None, 900: None}
