import pytest

from jobexplain.model.capture import Capture
from jobexplain.schedulers.gridengine.privacy import anonymise, without_environment
from tests.schedulers.gridengine.outputs import record


def listed(owner, more=""):
    job = f"<JB_job_number>7</JB_job_number>\n<JB_name>{owner}s-work</JB_name>\n{more}<JB_owner>{owner}</JB_owner>"
    return f"<job_list>\n{job}\n</job_list>\n"


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("qstat", listed("ada") + listed("bob", "<new_field>for\nbob</new_field>")),
        ("qstat", listed("ada") + listed("bob").partition("<JB_owner>")[0]),
        ("qstat", listed("ada") + "<MES_message>it exceeds limit &quot;bob/////&quot;</MES_message>"),
        ("qacct", record(owner="bob", group="bob", jobname="bobs-work", category="-u bob") + record()),
        ("qquota", "<users>ada</users>\n<users>bob</users>"),
        ("qconf", "name    club\nentries ada,al, \\\n        bob\n"),
        ("qconf", "owner_list   ada,[n1=bob]\n"),
        ("qconf", "   description  for bob\n   limit        name one users {ada,!bob, \\\n   bobby} to slots=1\n"),
        ("qrstat", "<id>1</id>\n<name>bobs</name>\n<owner>bob</owner>\n<state>ada</state>"),
    ],
)
def test_other_users_go_and_the_owner_and_the_lines_stay(program, text):
    cleaned = anonymise(Capture(name=f"{program} -xml", text=text, live=True), "ada")
    assert "bob" not in cleaned.text
    assert "ada" in cleaned.text
    assert cleaned.text.count("\n") == text.count("\n")
    assert anonymise(cleaned, "ada") == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "<JB_env_list><VA_value>one\nmauve</VA_value></JB_env_list>\n<JB_cwd>kept</JB_cwd>",
        "<JB_cwd>kept</JB_cwd>\n<JB_env_list><VA_value>mauve",
        "submit_cmd   qsub -v A='one\nmauve' a.sh\nqsub_time    kept",
    ],
)
def test_an_environment_is_never_captured(text):
    cleaned = without_environment(text)
    assert ("mauve" in cleaned, "kept" in cleaned, cleaned.count("\n")) == (False, True, text.count("\n"))
