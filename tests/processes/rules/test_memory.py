from tests.processes.made import job, lead, probe, process, raised, ranks


def test_memory_near_the_limit_gives_the_next_request():
    found = lead(job(), probe(process(20, 100, 100, 100, 100, rss_kib=960 * 1024)))
    assert (
        found.title
        == "Job 7 uses 960 MiB of memory on n1, 96% of the 1,000 MiB that it asked for, and may soon be killed."
    )
    assert (found.cause, found.fixes[0].command) == ("out_of_memory", "#SBATCH --mem=1200M")


def test_memory_with_room_to_spare_raises_nothing():
    assert raised(job(), probe(process(20, 100, 100, 100, 100, rss_kib=800 * 1024))) == {"healthy": "note"}


def test_sizes_that_add_up_to_more_than_the_limit_must_be_shared():
    text = probe(ranks(100, 100, 100, 100, rss_kib=600 * 1024))
    assert raised(job(), text) == {"healthy": "note", "memory-near-limit": "note"}
