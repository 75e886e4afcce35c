"""Lists the readers."""

from jobexplain.schedulers.gridengine.read.details import read_details
from jobexplain.schedulers.gridengine.read.listings import read_listings
from jobexplain.schedulers.gridengine.read.messages import read_answers, read_mails, read_messages
from jobexplain.schedulers.gridengine.read.process_dump import read_process_dump
from jobexplain.schedulers.gridengine.read.qacct import read_qacct
from jobexplain.schedulers.gridengine.read.qconf import read_qconf
from jobexplain.schedulers.gridengine.read.scheduling import read_rejections
from jobexplain.schedulers.gridengine.read.summaries import read_queue_summaries, read_quota_use, read_reservations
from jobexplain.schedulers.gridengine.read.xml_forms import read_xml

# XML goes first, since a job's own text inside it could pass for anything.
READERS = (
    read_xml,
    read_listings,
    read_queue_summaries,
    read_quota_use,
    read_reservations,
    read_mails,
    read_messages,
    read_answers,
    read_details,
    read_rejections,
    read_qacct,
    read_qconf,
    read_process_dump,
)
