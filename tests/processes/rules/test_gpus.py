from tests.processes.made import gpu, job, lead, probe, process, raised

TRAINING = process(20, 100, command="python train.py")


def test_a_job_that_uses_one_of_its_four_gpus():
    found = lead(probe(TRAINING, gpu(0, 98, 30000, 20), gpu(1, 0), gpu(2, 0), gpu(3, 0), node="held_gpus=4"))
    assert found.title == "3 of the 4 GPUs that job 7 holds on n1 do no work (GPUs 1, 2 and 3)."
    assert (found.cause, found.confidence, found.fixes[1].command) == ("gpu_idle", "likely", "#SBATCH --gpus=1")


def test_from_outside_only_the_jobs_own_count_of_gpus_is_judged():
    node = [gpu(0, 90, 9000), gpu(1, 0), gpu(2, 0)]
    one = job(tres="cpu=4,gres/gpu=1")
    assert lead(one, probe(TRAINING, *node, gpu(3, 80, 9000, 20))).cause == "healthy"
    assert lead(one, probe(TRAINING, *node, gpu(3, 0))).title == "The GPU that job 7 holds on n1 does no work."


def test_a_nodes_gpus_are_nothing_to_a_job_that_holds_none():
    assert raised(probe(TRAINING, gpu(0, 0), cpus=1)) == {"healthy": "note"}


def test_a_loaded_gpu_at_rest_may_be_between_batches():
    found = lead(probe(TRAINING, gpu(0, 0, 30000, 20), node="held_gpus=1"))
    assert (found.cause, found.confidence) == ("gpu_idle", "possible")


def test_a_gpu_with_no_figure_is_neither_idle_nor_healthy():
    assert raised(probe(TRAINING, gpu(0, "", 30000, 20), node="held_gpus=1")) == {"inconclusive": "note"}


def test_a_pasted_table_is_judged_by_each_gpus_busiest_reading():
    header = "index, utilization.gpu [%], memory.used [MiB]\n"
    assert lead(header + "0, 0 %, 900 MiB\n0, 80 %, 900 MiB\n0, 0 %, 900 MiB\n").cause == "healthy"
    found = lead(header + "0, 80 %, 900 MiB\n1, 0 %, 3 MiB\n")
    assert (found.title, found.confidence) == ("1 of the 2 GPUs shown does no work (GPU 1).", "possible")
    assert lead(job(tres="cpu=4,gres/gpu=1"), header + "0, 80 %, 900 MiB\n1, 0 %, 3 MiB\n").cause == "healthy"
