"""PBS Pro, OpenPBS and Torque, from pastes only."""

import shlex

from jobexplain.model.findings import Step
from jobexplain.schedulers.pbs.placement import fit_tables
from jobexplain.schedulers.pbs.readers.logs import read_logs
from jobexplain.schedulers.pbs.readers.messages import read_messages
from jobexplain.schedulers.pbs.readers.nodes import read_node_rows
from jobexplain.schedulers.pbs.readers.qstat import read_qstat, read_queues
from jobexplain.schedulers.pbs.readers.records import read_records
from jobexplain.schedulers.pbs.rules.cluster import nodes_out, refused
from jobexplain.schedulers.pbs.rules.ended import ended
from jobexplain.schedulers.pbs.rules.held import held, links
from jobexplain.schedulers.pbs.rules.queued import queued
from jobexplain.schedulers.pbs.rules.running import running
from jobexplain.schedulers.pbs.wording.complaints import COMPLAINTS
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_ENDED, SHOW_JOB, TRACE
from jobexplain.schedulers.scheduler import Scheduler


def _next_steps(job_id: str | None) -> list[Step]:
    job = shlex.quote(job_id or "JOBID")
    return [Step(step.command.format(job=job), step.why) for step in (SHOW_JOB, SHOW_ENDED, TRACE)]


SCHEDULER = Scheduler(
    name="pbs",
    title="PBS",
    readers=(read_logs, read_records, read_qstat, read_queues, read_messages, read_node_rows),
    complaints=COMPLAINTS,
    rules=(queued, held, running, ended, refused, nodes_out),
    links=links,
    fit=fit_tables,
    next_steps=_next_steps,
)
