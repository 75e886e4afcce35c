"""Look-ups through the real service, on the real Slurm lab."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.lab.service import Service
from tests.support import wait_for


@pytest.fixture(scope="module")
def service(slurm_lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookups")
    clusters = slurm_lab.clusters_file(folder / "clusters.toml")
    with Service(folder, clusters=clusters, shared_seconds=600, submissions_per_minute=1000) as service:
        service.start()
        service.alice, service.bob = service.token("alice"), service.token("bob")
        yield service


@pytest.fixture
def held_job(slurm_lab):
    job = slurm_lab.shell("alice", "sbatch --parsable --hold --job-name=alices-mesh --time=1 --wrap=true")
    yield job
    slurm_lab.admin("scancel", job)


def calls(slurm_lab, kind):
    counted = re.search(rf"{kind}\s+\(\s*\d+\) count:(\d+)", slurm_lab.admin("sdiag"))
    return int(counted[1]) if counted else 0


def look_up(service, job, token):
    return service.finished(service.submit(token, cluster="lab", job=job), token)


def test_the_owner_gets_a_report_and_another_user_the_words_for_a_missing_job(service, held_job):
    assert look_up(service, held_job, service.alice)["report"]["verdict"]["cause"] == "held"
    refused, missing = (look_up(service, job, service.bob)["error"] for job in (held_job, "999999"))
    assert refused == missing.replace("999999", held_job)


def test_the_home_page_lists_ones_own_jobs(service, held_job):
    wait_for(lambda: "alices-mesh" in service.get("/", service.alice).text)
    wait_for(lambda: "Asking lab" not in service.get("/", service.bob).text)
    assert "alices-mesh" not in service.get("/", service.bob).text


def test_in_a_browser_the_list_fills_in_and_one_click_explains_a_job(service, held_job, browser):
    page, origin, errors = browser.new_page(), f"http://127.0.0.1:{service.port}", []
    page.set_default_timeout(90_000)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(origin + service.sign_in_path())
    page.goto(f"{origin}/jobs?user=alice")
    page.get_by_role("button", name="Ask again now").click()
    page.get_by_label(f"Explain job {held_job}", exact=True).click()
    page.get_by_role("heading", name=f"Job {held_job}", level=1).wait_for()
    page.goto(f"{origin}/api/v1/docs")
    page.get_by_text("/api/v1/reports/{id}").wait_for()
    page.close()
    assert errors == []


def test_many_look_ups_at_once_ask_for_the_whole_cluster_once(service, slurm_lab, held_job):
    kinds = ("REQUEST_RESERVATION_INFO", "REQUEST_JOB_INFO_SINGLE")
    # The job's times and the cluster's clock are both in whole seconds, so an answer that follows the job by under two
    # might predate it and is not shared.
    slurm_lab.admin("sleep", "2")
    before = [calls(slurm_lab, kind) for kind in kinds]
    with ThreadPoolExecutor(12) as pool:
        reports = list(pool.map(lambda _: look_up(service, held_job, service.alice), range(12)))
    after = [calls(slurm_lab, kind) for kind in kinds]
    assert {report["report"]["verdict"]["cause"] for report in reports} == {"held"}
    assert after[0] - before[0] == 1
    assert after[1] - before[1] >= 12
    assert service.get(f"/r/{reports[0]['id']}/", service.alice).status == 200
    assert [calls(slurm_lab, kind) for kind in kinds] == after


def test_a_shared_answer_does_not_hide_a_change_to_the_job(service, slurm_lab, held_job):
    look_up(service, held_job, service.alice)
    slurm_lab.admin("scontrol", "update", f"JobId={held_job}", "StartTime=now+1day")
    slurm_lab.admin("scontrol", "release", held_job)
    wait_for(lambda: "BeginTime" in slurm_lab.admin("squeue", "-j", held_job))
    assert look_up(service, held_job, service.alice)["report"]["verdict"]["cause"] == "begin_time"
