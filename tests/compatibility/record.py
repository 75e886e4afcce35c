"""`python -m tests.compatibility.record VERSION` stores what this version writes, from the Slurm lab. Needs root."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.lab.service import PS, Service
from tests.lab.slurm import SlurmLab
from tests.support import ROOT

# Runs in the product's own Django shell.
SHARE_AND_NOTE = """
from reports.models import ShareLink, StoredReport
for report in StoredReport.objects.all():
    ShareLink.objects.create(report=report, created_by="alice")
StoredReport.objects.update(ticket="HELP-1", note="Asked the user for the script.", note_is_shown=True)
"""


def record(lab, service, folder):
    jobs = [lab.scenario(name) for name in ("dependency-chain", "resources", "multi-node")]
    service.start("--only", "web")  # without beat, whose own summary would come as well
    service.start("--only", "worker")
    token, staff_token = service.token("alice"), service.token("support", "--staff")
    submitted = [service.submit(token, text=PS), *(service.submit(token, cluster="lab", job=job) for job in jobs)]
    assert {service.finished(report, token)["status"] for report in submitted} == {"done"}
    assert service.run("summary").returncode == 0
    subprocess.run(
        [sys.executable, ROOT / "manage.py", "shell", "-c", SHARE_AND_NOTE], env=service.environment, check=True
    )
    collected = service.run("collect", "--job", jobs[-1]).stdout
    with service.database() as database:
        shares = dict(database.execute("SELECT report_id, token FROM reports_sharelink"))
        dump = "\n".join(database.iterdump())
    reports = [
        {"id": report, "share": shares[report.replace("-", "")], "report": service.progress(report, token)["report"]}
        for report in submitted
    ]
    folder.mkdir()
    (folder / "database.sql").write_text(dump + "\n")
    (folder / "collected.txt").write_text(collected)
    stored = {"token": token, "staff_token": staff_token, "reports": reports}
    (folder / "expected.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    for running_lab in SlurmLab().running():
        with tempfile.TemporaryDirectory() as scratch:
            clusters = running_lab.clusters_file(Path(scratch) / "clusters.toml")
            with Service(Path(scratch), clusters=clusters) as running_service:
                record(running_lab, running_service, Path(__file__).parent / sys.argv[1])
