import html
import re
import subprocess

import pytest

from jobexplain.model.findings import Step
from jobexplain.model.report import HostEntry
from jobexplain.processes.owner_command import owner_command
from jobexplain.processes.probe import probe_script
from jobexplain.schedulers.registry import SCHEDULERS
from tests.documents import document, finding
from tests.reports.page.pages import address_of, section

pytestmark = pytest.mark.django_db


def commands(markup):
    return [html.unescape(command) for command in re.findall(r'<pre class="command"><code>(curl .*?)</code>', markup)]


def test_the_probe_is_served_without_sign_in(client):
    assert client.get("/probe.sh").text == probe_script()


def test_each_scheduler_has_one_line_that_a_shell_accepts(client):
    lines = commands(client.get("/collect").text)
    assert len(lines) == len(SCHEDULERS)
    for line in lines:
        assert line.endswith("> processes.txt")
        subprocess.run(["sh", "-n", "-c", line], check=True)


def test_text_that_is_no_job_id_stays_text_in_the_command(client):
    report = document(finding(job="$(reboot)"), hosts=(HostEntry(name="n1", processes=(), error="Refused."),))
    (line,) = commands(section(client.get(address_of(report)), "next"))
    assert line.count("reboot") == line.count(" -j '$(reboot)' ") > 0


def test_the_probes_command_is_given_once_with_the_line_that_fetches_it(client):
    run = owner_command("slurm", "27", ())
    report = document(next=(Step(run, "It lists the processes."), Step("sinfo", "It lists the nodes.")))
    steps = section(client.get(address_of(report)), "next")
    assert (html.unescape(steps).count(run), len(commands(steps)), "sinfo" in steps) == (1, 1, True)
