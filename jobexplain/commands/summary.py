"""`jobexplain summary`."""

import time
from argparse import Namespace

from django.conf import settings

from jobexplain.model.errors import BadInput
from jobexplain.startup import start_django


def run(options: Namespace) -> None:
    """A cluster out of reach is told in the summary, and mail that waits in the log. Neither is a failure."""
    start_django()
    from reports.summaries.letters import staff_mail  # these need Django to be set up
    from reports.summaries.outbox import deliver
    from reports.summaries.schedule import advance, begin_now

    if not settings.CLUSTERS:
        raise BadInput("There is no cluster to summarise. Set JOBEXPLAIN_CLUSTERS to a clusters file.")
    summary = begin_now()
    while not summary.finished_at:
        advance()
        time.sleep(0.2)  # a running worker may have taken a cluster
        summary.refresh_from_db()
    deliver()
    print(staff_mail(summary)["text"], end="")
