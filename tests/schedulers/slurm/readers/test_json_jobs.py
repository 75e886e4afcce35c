import json

import pytest

from jobexplain.model.errors import NothingRecognised
from tests.support import report_of


def boxed(number):
    return {"set": number is not None, "infinite": False, "number": number or 0}


JOBS = [
    ({"job_state": "PENDING", "state_reason": "Priority", "array_task_id": None}, "27", "priority"),
    ({"job_state": ["PENDING"], "state_reason": "JobHeldUser", "array_job_id": boxed(0)}, "27", "held"),
    ({"job_state": ["RUNNING"], "array_job_id": boxed(20), "array_task_id": boxed(0)}, "20_0", "healthy"),
    ({"job_state": ["RUNNING", "COMPLETING"], "nodes": "n1"}, "27", "stuck_completing"),
    ({"state": {"current": ["TIMEOUT"]}, "time": {"elapsed": 3605, "limit": boxed(60)}}, "27", "timeout"),
    ({"state": {"current": "FAILED"}, "exit_code": {"return_code": boxed(3)}}, "27", "exit_code"),
]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(("fields", "job", "cause"), JOBS)
def test_a_job_is_read_from_the_json_of_old_and_new_releases(fields, job, cause, indent):
    report = report_of(json.dumps({"jobs": [{"job_id": 27, **fields}]}, indent=indent))
    assert (report.verdict.job, report.verdict.cause) == (job, cause)
    assert "state" in report.findings[0].evidence[0].text


def test_json_with_an_id_and_no_state_of_slurms_is_left_alone():
    with pytest.raises(NothingRecognised):
        report_of(json.dumps({"jobs": [{"job_id": 27, "state": "sleeping"}]}))
