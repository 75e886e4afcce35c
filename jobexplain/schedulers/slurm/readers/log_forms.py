"""The messages of slurmctld, slurmd, slurmstepd and srun that bear on a job, in their old and new spellings."""

import re
from typing import NamedTuple


class Form(NamedTuple):
    kind: str  # those of nodes begin with "node "
    pattern: re.Pattern[str]  # may have the groups `job`, `hosts` and `value`
    text: str  # for the timeline; `{}` is the value


_NUMBER = r"\d{1,10}+(?>(?:[_+]\d{1,10}+)?)"
_PARTS = {
    "JOB": rf"(?:[Jj]ob JobI[dD]=|JobI[dD]=|job_id |job |Job |jobid )(?P<job>{_NUMBER})(?>(?:\(\d++\))?)",
    "STEP": rf"(?:StepId=|[Ss]tep |JOB |STEP |[Jj]ob )(?P<job>{_NUMBER})(?>(?:\.\w++)?)",
    "HOSTS": r"(?P<hosts>[\w.,\[\]-]++)",
}
_STRUCK = r"\*\*\* (?:<STEP>|(?:JOB|STEP) [^\d*][^*]{0,30}?) (?:ON <HOSTS> )?"  # the user may have hidden the ID
# What slurmstepd does on the node before the job's own program runs.
_SETTING_UP = (
    r"execve\(\): \S*/slurm_script: \w|container_\w_join|_forkexec_slurmstepd|job_manager:? exiting abnormally"
    r"|spank: required plugin|pyxis: couldn't start|task_g_pre_\w++|IO setup failed"
)
_FORMS = (
    # How a step ended, as the job's own output has it.
    ("timeout", r"\*\*\* <STEP> CANCELLED.* DUE TO TIME LIMIT on <HOSTS>", "reached its time limit"),
    ("timeout", _STRUCK + r"CANCELLED.* DUE TO TIME", "reached its time limit"),
    ("preempted", _STRUCK + r"CANCELLED.* DUE TO PREEMPTION", "was preempted"),
    ("lost node", _STRUCK + r"CANCELLED.* DUE TO NODE (?:(?P<value>\S++) (?=FAIL))?FAILURE", "lost a node"),
    ("requeued", _STRUCK + r"CANCELLED.* DUE TO JOB REQUEUE", "was requeued"),
    ("unkillable", _STRUCK + r"(?:STEPD )?TERMINATED AT .* NOT ENDING", "did not end on signals"),
    ("unkillable", r"\*\*\* <STEP> STEPD TERMINATED ON <HOSTS> AT .* NOT ENDING", "did not end on signals"),
    ("task exited", _STRUCK + r"CANCELLED.* DUE TO TASK FAILURE", "a task failed"),
    ("timeout", r"<JOB> has exceeded its time limit", "reached its time limit"),
    ("step cancelled", r"\*\*\* STEP (?P<job>\d{1,10})\S*+ (?:ON <HOSTS> )?CANCELLED", "had a step cancelled"),
    ("cancelled", _STRUCK + "CANCELLED", "was cancelled"),
    ("out of memory", r"Detected \d++ oom.kill event\S*+ in (?:<STEP>)?", "ran out of memory"),
    ("out of memory", r"<STEP> exceeded (?:virtual )?memory limit", "ran out of memory"),
    ("out of memory", r"Exceeded (?:job|step) memory limit(?! at some point)", "ran out of memory"),
    ("out of memory", r"error: <HOSTS>: tasks? [\d,-]++: Out Of Memory", "ran out of memory"),
    ("task exited", r"error: <HOSTS>: tasks? [\d,-]++: Exited with exit code (?P<value>\d{1,3})", "a task failed"),
    ("task killed", r"error: <HOSTS>: tasks? [\d,-]++: (?!Terminated|Force)(?P<value>[A-Z][a-z ]++)", "a task died"),
    ("lost node", r"error: Node failure on <HOSTS>", "lost a node"),
    ("no output file", r"(?:Could not|Unable to) open std\w++ file (?P<value>.++)", "could not open its output"),
    ("not launched", r"Task launch for <STEP> failed on node <HOSTS>: (?P<value>.++)", "could not be launched"),
    ("not launched", r"(?P<value>Application launch failed: .++|Slurmd could not execve job)", "could not be launched"),
    ("not launched", r"error: (?P<value>timeout waiting for task launch.*+)", "could not be launched"),
    ("not launched", rf"error: (?P<value>(?:{_SETTING_UP}).*+)", "could not be launched"),
    (
        "step refused",
        r"Unable to create (?:job step|step for (?:<JOB>|job \w++)): (?P<value>.++)",
        "could not start a step",
    ),
    ("step waits", r"(?:<JOB> )?[Ss]tep creation (?:temporarily|still) disabled", "waited to start a step"),
    ("step runs", r"(?:[Ss]tep created)(?: for <JOB>)?", "started a step"),
    ("waits", r"(?:srun|salloc): (?P<value>Required node not available|Requested partition config\w++ not av\w++)", ""),
    ("queued", r"(?:<JOB>) queued and waiting", "was queued"),
    ("queued", r"Pending job allocation (?P<job>\d{1,10})", "was queued"),
    ("started", r"(?:<JOB>) has been allocated resources", "started"),
    ("started", r"Granted job allocation (?P<job>\d{1,10})", "started"),
    ("out of memory", r"(?:as a result of limit of |oom_memcg=)\S*?/job_(?P<job>\d{1,10})", "ran out of memory"),
    ("configuring", r": Waiting for resource configuration", ""),
    ("ready", r": Nodes <HOSTS> are ready for job", ""),
    # The node's daemon.
    ("named", r"Launching batch <JOB> for UID", ""),
    ("script ended", r"sending REQUEST_COMPLETE_BATCH_SCRIPT, error:0 status[ :]*+(?P<value>\d{1,5})", ""),
    # The controller.
    ("submitted", r"_slurm_rpc_submit_batch\w*+:? <JOB>", "submitted"),
    ("waits", r"<JOB>\. State=PENDING\. Reason=(?P<value>\w++)", ""),
    ("waits", r"<JOB> (?P<value>never runnable.*+|can't run in partition.*+|being held, .++|has invalid \w++)", ""),
    ("waits", r"Job (?P<value>dependency can't be satisfied),? \w++ <JOB>", ""),
    ("released", r"releasing (?:user )?hold (?:for|on) <JOB>", "released from hold"),
    ("started", r"(?:Allocate|_slurm_rpc_allocate_resources) <JOB> NodeList=(?!\()<HOSTS>", "got its nodes"),
    ("started", r"Started <JOB> (?:in \S++ )?on <HOSTS>", "got its nodes"),
    ("configured", r"Configuration for <JOB> (?:is )?complete", "had all its nodes ready"),
    ("exited", r"<JOB> .{0,40}?WEXITSTATUS (?P<value>\d{1,3})", "ended with exit code {}"),
    ("signalled", r"<JOB> .{0,40}?WTERMSIG (?P<value>\d{1,3})", "ended on signal {}"),
    ("out of memory", r"<JOB> OOM failure", "ran out of memory"),
    ("timeout", r"Time limit exhausted for <JOB>", "reached its time limit"),
    ("cancelled", r"REQUEST_KILL_JOB <JOB> uid (?P<value>\d++)", "was told to end by UID {}"),
    ("cancelled", r"<JOB> cancelled by interactive user", "was cancelled"),
    ("preempted", r"preempted <JOB> (?:has been|had to be)", "was preempted"),
    ("requeued for node", r"requeue (?:job )?<JOB> due to (?:failure of node <HOSTS>|node failure)", "lost a node"),
    ("lost node", r"Killing <JOB> on failed node <HOSTS>", "lost a node"),
    ("lost node", r"<JOB> cancelled by node failure", "lost a node"),
    ("requeued", r"Requeuing <JOB>", "was requeued"),
    ("not launched", r"(?P<value>[Pp]rolog (?:launch )?failure),? (?:for )?<JOB>", "could not be launched"),
    ("not launched", r"(?P<value>Batch) <JOB> missing from (?:batch )?node", "was missing from its node"),
    ("unkillable", r"Resending TERMINATE_JOB request <JOB> Nodelist=<HOSTS>", "was told again to end"),
    ("node woken", r"waking nodes? <HOSTS>", "powered up"),
    ("node failed to boot", r"node <HOSTS> not resumed by ResumeTimeout ?\((?P<value>\d++)\)", "did not boot in time"),
    ("node down", r"Nodes? <HOSTS> not responding, setting DOWN", "set DOWN for not responding"),
    ("node silent", r"Nodes? <HOSTS> not responding", "not responding"),
    ("node back", r"[Nn]ode <HOSTS> (?:rebooted \d++ secs|now responding|returned to service)", "back up"),
    ("node reason", r"node <HOSTS> reason set to: (?P<value>.++)", "marked: {}"),
    ("node reason", r"Setting node <HOSTS> state to \w++ with reason: ?(?P<value>.++)", "marked: {}"),
    ("node down", r"node <HOSTS> state set to (?:DOWN|DRAIN|FAIL)", "taken out of service"),
    ("node reason", r"Node <HOSTS> (?P<value>has low \w++ (?:size|count).*+)", "marked: {}"),
    ("named", r"(?=JobI[dD]=)<JOB>", ""),
)

FORMS = [
    Form(kind, re.compile(re.sub("<([A-Z]+)>", lambda part: _PARTS[part[1]], pattern)), text)
    for kind, pattern, text in _FORMS
]
