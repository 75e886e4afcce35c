"""Takes environments out of what is captured, and other users out of what is reported. Every line stays in place."""

import re
from collections.abc import Callable

from msgspec import structs

from jobexplain.model.capture import Capture
from jobexplain.model.jobs import OTHER

_ENVIRONMENT = re.compile(r"<(JB_env_list|JB_context|JB_submission_command_line)>.*?(?:</\1>|\Z)", re.DOTALL)
_SUBMIT_COMMAND = re.compile(r"^(submit_cmd(?:_line)? ).*?(?=^qsub_time|^={20}|\Z)", re.DOTALL | re.MULTILINE)
_VALUE = re.compile(r"(<([\w-]++)[^<>]*+>)([^<]++)")
_XML_JOB = re.compile(r"<JB_job_number>.*?(?=<JB_job_number>|</job_list>|</djob_info>|\Z)", re.DOTALL)
# All that is kept of another user's job, so a field that a later version adds is dropped.
_OF_ANY_JOB = {
    *("JB_job_number", "JAT_prio", "state", "JAT_start_time", "JB_submission_time", "queue_name", "master", "slots"),
    *("tasks", "hard_request", "requested_pe", "granted_pe", "hard_req_queue", "master_hard_req_queue"),
    *("predecessor_jobs", "ad_predecessor_jobs", "JB_type", "JB_pe", "JB_ar", "JB_execution_time", "JB_reserve"),
    *("JB_ja_task_concurrency", "JAT_status", "JAT_task_number", "JRE_job_number", "QR_name", "CE_name"),
    *("CE_stringval", "RN_min", "RN_max"),
}
_OF_ANY_RECORD = re.compile(
    r"(?:qname|hostname|jobnumber|taskid|pe_taskid|\w+_time|granted_pe|slots|failed|exit_status"
    r"|ru_\w+|cpu|maxvmem) |=+$"
)
_OF_ANY_RESERVATION = {"id", "state", "start_time", "end_time", "duration"}


def without_environment(text: str) -> str:
    """`qsub -v` values are in a job's environment and, for Univa, in its command line."""
    text = _ENVIRONMENT.sub(lambda found: _VALUE.sub(lambda value: value[1] + _line_ends(value[3]), found[0]), text)
    return _SUBMIT_COMMAND.sub(lambda found: found[1] + _line_ends(found[0]), text)


def anonymise(capture: Capture, owner: str) -> Capture:
    clean = _CLEANERS.get(capture.name.partition(" ")[0]) if capture.live else None
    return structs.replace(capture, text=clean(capture.text, owner)) if clean else capture


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")


def _keeping(tags: set[str], text: str) -> str:
    def value(found: re.Match[str]) -> str:
        if found[2] in tags or found[3].isspace():
            return found[0]
        return found[1] + (OTHER if found[2] in ("JB_owner", "owner") else "") + _line_ends(found[3])

    return _VALUE.sub(value, text)


def _qstat(text: str, owner: str) -> str:
    own = f"<JB_owner>{owner}</JB_owner>"
    text = _XML_JOB.sub(lambda job: job[0] if own in job[0] else _keeping(_OF_ANY_JOB, job[0]), text)
    return re.sub(r"(exceeds limit &quot;)([^/\n]++)", lambda quota: quota[1] + _names(quota[2], owner), text)


def _qacct(text: str, owner: str) -> str:
    def line(text: str) -> str:
        return text if _OF_ANY_RECORD.match(text) else f"owner        {OTHER}" if text.startswith("owner ") else ""

    own = re.compile(rf"^owner +{re.escape(owner)} *$", re.MULTILINE)
    records = re.split(r"(?m)^(?=={20})", text)
    return "".join(record if own.search(record) else "\n".join(map(line, record.split("\n"))) for record in records)


def _qquota(text: str, owner: str) -> str:
    return re.sub(r"(<users>)([^<]++)", lambda users: users[1] + _names(users[2], owner), text)


def _qconf(text: str, owner: str) -> str:
    """Users are named in access lists, in quota rules and as a queue's owners."""
    rest = r"(?>(?:[^\n]*\\\n)*)[^\n]*+"
    text = re.sub(rf"(?m)^( *+description )({rest})", lambda found: found[1] + _line_ends(found[2]), text)
    text = re.sub(rf"(?m)^((?:entries|owner_list) )({rest})", lambda found: found[1] + _names(found[2], owner), text)
    users = r"(?m)^( *+limit +(?:name \S+ )?users )((?>(?:[^\s,]++(?:,[ \\\n]*+)?)+))"
    return re.sub(users, lambda found: found[1] + _names(found[2], owner), text)


def _names(text: str, owner: str) -> str:
    """Wildcards, groups and access lists stay."""
    return re.sub(
        r"\(other\)|[^\s,{}!\\\[\]=]++",
        lambda name: name[0] if name[0] in (owner, "*", "NONE") or name[0].startswith("@") else OTHER,
        text,
    )


_CLEANERS: dict[str, Callable[[str, str], str]] = {
    "qstat": _qstat,
    "qacct": _qacct,
    "qquota": _qquota,
    "qconf": _qconf,
    "qrstat": lambda text, owner: _keeping(_OF_ANY_RESERVATION, text),
}
