import pytest

from tests.processes.listings import forests_of, listings_of, nodes_of, parents_of, processes_of

WITH_PIDS = """\
bash(10)─┬─mpirun(11)─┬─solve(12)───{solve}(14)
         │            └─solve(13)
         └─sleep(15)
"""
IN_ASCII = WITH_PIDS.replace("─┬─", "-+-").replace("─", "-").replace("│", "|").replace("└", "`")
WITH_ARGUMENTS = """\
bash,10 run.sh
  |-mpirun,11 -n 2 ./solve --- x
  |   |-solve,12
  |   |   `-{solve},14
  |   `-solve,13
  `-sleep,15 60
"""
OF_MACOS = """\
-+= 00010 ann bash
 |-+- 00011 ann mpirun
 | |--- 00012 ann solve
 | \\--- 00013 ann solve
 \\--- 00015 ann sleep 60
"""


@pytest.mark.parametrize("text", [WITH_PIDS, IN_ASCII, WITH_ARGUMENTS, OF_MACOS])
def test_each_style_gives_the_same_tree(text):
    assert parents_of(text) == {10: None, 11: 10, 12: 11, 13: 11, 15: 10}


def test_braces_are_threads_and_arguments_are_kept():
    nodes = nodes_of(WITH_ARGUMENTS)
    assert [thread.tid for thread in nodes[12].process.threads] == [12, 14]
    assert nodes[11].process.command == "mpirun -n 2 ./solve --- x"


def test_compacted_branches_are_unfolded():
    (forest,) = forests_of("slurmstepd─┬─2*[sh───solve───3*[{solve}]]\n           └─2*[{slurmstepd}]")
    shape = [(node.depth, node.process.command, len(node.process.threads)) for node in forest.nodes]
    assert shape == [(0, "slurmstepd", 3), *[(1, "sh", 0), (2, "solve", 4)] * 2]


def test_a_user_holds_for_the_branch_below():
    assert nodes_of("sshd(9)───bash(10,ann)───solve(12)")[12].process.user == "ann"


def test_unfolding_stays_in_proportion_to_the_input():
    assert len(listings_of("bash───999999*[a───999999*[b───999999*[c]]]")[0].processes) < 2000


@pytest.mark.parametrize(
    "text", ["src\n├── bash\n└── main.c", "sda\n├─sda1\n└─sda2", "It hangs---as bash does---every time.", "a---b"]
)
def test_other_trees_are_left_alone(text):
    assert listings_of(text) == []


def test_the_command_column_of_a_ps_forest_is_a_tree_by_itself():
    processes = processes_of("\\_ -bash\n    \\_ mpirun -np 2 sim\n        \\_ sim\n        \\_ sim\n")
    assert [(p.drawn_depth, p.command) for p in processes] == [(0, "-bash"), (1, "mpirun -np 2 sim"), *[(2, "sim")] * 2]


def test_a_wrapped_branch_leaves_the_tree_whole_and_a_defunct_leaf_is_a_zombie():
    text = f"sshd: ann@notty\n \\_ orted {'-mca ess env ' * 5}\n-mca vpid 1\n     \\_ [sim] <defunct>"
    assert [(process.drawn_depth, process.state) for process in processes_of(text)] == [(0, None), (1, None), (2, "Z")]


def test_a_root_without_children_is_read_under_the_prompt():
    assert [p.command for p in processes_of("$ pstree ann\nbash---sim\n\nsshd\n")] == ["bash", "sim", "sshd"]


def test_wrapped_arguments_are_no_new_root():
    text = f"$ pstree -ap\nbash,50 {'/a' * 30}\n--all\n  └─sim,51 {'/b' * 30}\n--fast\n      └─sort,52\n"
    assert parents_of(text) == {50: None, 51: 50, 52: 51}


@pytest.mark.parametrize(("parent", "state"), [("mpirun,50 sim", "Z"), ("kthreadd,2", None)])
def test_a_name_in_brackets_is_a_zombie_unless_it_is_the_kernels(parent, state):
    child = processes_of(f"$ pstree -ap\n{parent}\n  └─(sim,51)\n")[1]
    assert (child.pid, child.state) == (51, state)
