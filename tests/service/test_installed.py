"""The wheel, installed away from the checkout. Its dependencies are this environment's."""

import re
import subprocess
import sys

from tests.lab.service import PS, Service
from tests.support import ROOT


def test_the_wheel_serves_whole_pages(tmp_path):
    target = tmp_path / "installed"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)
    with Service(tmp_path, program=[target / "bin" / "jobexplain"]) as service:
        service.environment["PYTHONPATH"] = str(target)
        service.start()
        report = service.finished(service.submit(text=PS))
        pages = [
            service.get(path)
            for path in ("/", f"/r/{report['id']}/", "/r/example-threads/", "/api/v1/docs", "/probe.sh")
        ]
        files = {
            "/static/plotly.min.js",
            *(file for page in pages for file in re.findall(r'"(/static/[^"]+\.(?:js|css))"', page.text)),
        }
        assert "./solver" in pages[1].text
        assert {answer.status for answer in (*pages, *map(service.get, files))} == {200}
