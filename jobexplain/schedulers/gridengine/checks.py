"""Whether look-ups can work on a Grid Engine cluster."""

from jobexplain.model.capture import Capture
from jobexplain.model.outcome import Outcome
from jobexplain.schedulers.checking import answered
from jobexplain.schedulers.gridengine import queries
from jobexplain.schedulers.gridengine.cluster import QueueInstance
from jobexplain.schedulers.gridengine.fit.settings import spool_folder
from jobexplain.schedulers.gridengine.names import NAME, host_of
from jobexplain.schedulers.gridengine.read.registry import READERS
from jobexplain.schedulers.scheduler import Checked, Probe
from jobexplain.schedulers.session import Query, Session
from jobexplain.text.reading import read_snapshot

# Asking for a job that cannot exist would read the whole file.
_ACCOUNTING = Query(
    'command -v qacct && head -c 0 "${SGE_ROOT:-/var/lib/gridengine}/${SGE_CELL:-default}/common/accounting"'
)


def checks(session: Session) -> Checked:
    captures = session.ask(*(query for query in queries.CLUSTER if not query.optional))
    mend = "See that sge_qmaster runs, that `setup` sets SGE_ROOT, and that the host may submit: `qconf -as HOST`."
    master = answered(captures, mend)
    if master.status == "failed":
        return Checked([master])
    snapshot = read_snapshot(captures, READERS)
    hosts = dict.fromkeys(host_of(queue.name) for queue in snapshot.all(QueueInstance) if "u" not in queue.state)
    arguments = (NAME, "0", spool_folder(snapshot) or "")
    return Checked([master, _accounting(*session.ask(_ACCOUNTING))], [Probe(host, arguments) for host in hosts])


def _accounting(capture: Capture) -> Outcome:
    if not capture.error:
        return Outcome("ok", "accounting", "qacct's file can be read.")
    return Outcome(
        "warning",
        "accounting",
        f"Ended jobs cannot be seen, since qacct or its file is missing on {capture.host}: {capture.error}",
        "Let the account read `$SGE_ROOT/$SGE_CELL/common/accounting` there. It appears when the first job ends.",
    )
