"""Real beat, workers, clusters and mail."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from tests.lab.service import Service
from tests.lab.smtp import MailServer, body
from tests.support import wait_for

DESK = "desk@example.org"


def count(service, query):
    with service.database() as database:
        return database.execute(f"SELECT count(*) FROM {query}").fetchone()[0]


def test_beat_summarises_a_night_once_through_a_crash_two_workers_and_a_mail_server_that_is_down(tmp_path):
    asked, gate = tmp_path / "asked", tmp_path / "gate"
    clusters = tmp_path / "clusters.toml"
    # Its commands wait at a gate, and then find no scheduler.
    setup = f"touch {asked}; until [ -e {gate} ]; do sleep 0.2; done; exit 1"
    clusters.write_text(f'[far]\nscheduler = "slurm"\nsetup = "{setup}"\ncommand_timeout = 60\n')
    zone = "Asia/Kolkata" if datetime.now(UTC).minute > 45 else "Asia/Tokyo"  # the hour must not end meanwhile
    smtp = MailServer()
    settings = {"clusters": clusters, "email_url": smtp.url, "summary_to": DESK, "time_zone": zone}
    few = {"lease_seconds": 2, "upload_processes": 1, "lookups_per_cluster": 1}
    hour, address = datetime.now(ZoneInfo(zone)).hour, "https://hpc.example.org/explain"
    with Service(tmp_path, summary_hour=hour, public_url=address, **settings, **few) as service:
        beat, worker = service.start("--only", "beat"), service.start("--only", "worker")
        wait_for(asked.exists, what="the survey to begin")
        service.kill(beat)
        service.kill(worker)
        gate.touch()
        for part in ("beat", "worker", "worker"):
            service.start("--only", part)
        wait_for(lambda: count(service, "summaries_letter WHERE attempts > 0"), 120, "a failed delivery")
        with smtp:
            wait_for(lambda: count(service, "summaries_letter WHERE due_at IS NULL"), what="the mail")
        assert (count(service, "summaries_summary"), count(service, "summaries_letter")) == (1, 1)
    (mail,) = smtp.messages
    assert mail["Subject"].endswith("far not surveyed")
    assert f"{address}/summaries/1\n" in body(mail)


def test_the_command_needs_a_cluster(tmp_path):
    done = Service(tmp_path).run("summary")
    assert (done.returncode, done.stdout) == (1, "")
    assert "JOBEXPLAIN_CLUSTERS" in done.stderr


def test_the_command_prints_and_mails_the_summary(tmp_path, gridengine_lab):
    job = gridengine_lab.scenario("impossible-h-vmem")
    clusters = gridengine_lab.clusters_file(tmp_path / "clusters.toml")
    with MailServer() as smtp:
        done = Service(tmp_path, clusters=clusters, email_url=smtp.url, summary_to=DESK).run("summary")
    assert done.returncode == 0, done.stderr
    (mail,) = smtp.to(DESK)
    assert done.stdout == body(mail)
    assert re.search(rf"Can never start: carol .*\n +Job {job} .*h_vmem", done.stdout)
