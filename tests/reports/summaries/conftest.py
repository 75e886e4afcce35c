from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User

from jobexplain.model.errors import Unreachable
from reports.summaries.models import Subscription
from reports.summaries.outbox import deliver
from reports.summaries.schedule import advance, begin_now
from tests.lab.smtp import MailServer
from tests.reports.app import configure
from tests.survey.made import CLUSTER, collected


class Site:
    """A made-up cluster "lab", and the clock. Any other cluster is out of reach."""

    def __init__(self):
        self.now = datetime(2026, 3, 1, 6, tzinfo=UTC)
        self.jobs = []
        self.drained = {}
        self.asked_for = []

    def collect_all(self, cluster, within, most_probed):
        if cluster.name != "lab":
            raise Unreachable(f"Cluster {cluster.name} cannot be reached over SSH.")
        self.asked_for.append(within)
        return collected(*self.jobs, **self.drained)

    def summarise(self):
        summary = begin_now()
        for _ in summary.surveys.all():
            advance()
        deliver()
        summary.refresh_from_db()
        return summary

    def opt_in(self, name):
        user, _ = User.objects.get_or_create(username=name)
        Subscription.objects.create(user=user, address=f"{name}@example.org", own_part=True)


@pytest.fixture
def smtp(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server


@pytest.fixture
def site(db, settings, monkeypatch, smtp):
    site = Site()

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return site.now

    settings.CLUSTERS = {"lab": CLUSTER}
    configure(settings, summary_to="desk@example.org", public_url="http://explain.example.org")
    monkeypatch.setattr("django.utils.timezone.datetime", Clock)
    monkeypatch.setattr("reports.summaries.surveying.collect_all", site.collect_all)
    return site
