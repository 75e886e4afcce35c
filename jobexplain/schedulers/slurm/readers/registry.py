"""The readers of what Slurm prints, in the order in which they try a paste."""

from jobexplain.schedulers.slurm.readers.assoc_mgr import read_assoc_mgr
from jobexplain.schedulers.slurm.readers.groups import read_groups
from jobexplain.schedulers.slurm.readers.json_jobs import read_json_jobs
from jobexplain.schedulers.slurm.readers.log import read_log
from jobexplain.schedulers.slurm.readers.loose_rows import read_loose_rows
from jobexplain.schedulers.slurm.readers.mail import read_mail
from jobexplain.schedulers.slurm.readers.passwd import read_user_names
from jobexplain.schedulers.slurm.readers.quoted_reason import read_quoted_reason
from jobexplain.schedulers.slurm.readers.sacct import read_sacct
from jobexplain.schedulers.slurm.readers.sacctmgr import read_sacctmgr, read_sshare
from jobexplain.schedulers.slurm.readers.seff import read_seff
from jobexplain.schedulers.slurm.readers.show_cluster import (
    read_config,
    read_licenses,
    read_partitions,
    read_reservations,
)
from jobexplain.schedulers.slurm.readers.show_job import read_jobs
from jobexplain.schedulers.slurm.readers.show_node import read_nodes
from jobexplain.schedulers.slurm.readers.sinfo import read_sinfo
from jobexplain.schedulers.slurm.readers.sprio import read_sprio
from jobexplain.schedulers.slurm.readers.squeue import read_squeue
from jobexplain.schedulers.slurm.readers.submission import read_rejections

# A job's record goes first, since its name and comment may look like anything.
CONTROLLER_READERS = (
    read_jobs,
    read_assoc_mgr,
    read_reservations,
    read_nodes,
    read_partitions,
    read_licenses,
    read_config,
    read_squeue,
    read_sprio,
    read_sinfo,
    read_sshare,
    read_sacctmgr,
    read_groups,
)
HISTORY_READERS = (read_json_jobs, read_sacct, read_seff, read_mail, read_rejections, read_log, read_user_names)
REMNANT_READERS = (read_loose_rows, read_quoted_reason)
