import zlib
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from msgspec.structs import replace

from jobexplain.explain import NOTHING_RECOGNISED
from jobexplain.model.errors import BadInput
from jobexplain.text.collected_file import write_collected
from jobexplain.text.limits import MOST_BYTES, MOST_FILES
from reports.accounts.local import account
from reports.accounts.tokens import new_token
from reports.models import Allowance, ApiToken, Content, LookUp, StoredReport
from tests.lab.service import PS
from tests.reports.app import configure, run_worker
from tests.support import pasted

pytestmark = pytest.mark.django_db
REPORTS = "/api/v1/reports"


def bearer(name, staff=False):
    return {"Authorization": f"Bearer {new_token(account(name, staff_if_new=staff))}"}


def post(client, headers=None, **body):
    return client.post(REPORTS, body, content_type="application/json", headers=headers)


def outcome(client, accepted, headers=None):
    assert accepted.status_code == 202, accepted.text
    run_worker()
    return client.get(f"{REPORTS}/{accepted.json()['id']}", headers=headers).json()


def file(content, name="ps.txt"):
    return SimpleUploadedFile(name, content)


def test_a_paste_is_queued_and_then_done(client):
    accepted = post(client, text=PS)
    report_id = accepted.json()["id"]
    assert accepted.json() == {"id": report_id, "status": "queued", "url": f"http://testserver/r/{report_id}/"}
    assert client.get(f"{REPORTS}/{report_id}").json() == {**accepted.json(), "error": None, "report": None}
    done = outcome(client, accepted)
    assert (done["status"], done["error"], done["report"]["schema"]) == ("done", None, 1)
    assert [process["pid"] for process in done["report"]["hosts"][0]["processes"]] == [100, 101]


def test_several_files_make_one_report_about_the_job_given(client):
    accepted = client.post(REPORTS, {"file": [file(PS.encode(), "a.txt"), file(b"thanks", "b.txt")], "job": "27"})
    report = outcome(client, accepted)["report"]
    assert [capture["name"] for capture in report["captures"]] == ["a.txt", "b.txt"]
    assert report["verdict"]["job"] == "27"


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 4, b"#!/bin/sh\necho hello\n"])
def test_an_empty_binary_or_unknown_file_fails_with_what_to_paste(client, content):
    failed = outcome(client, client.post(REPORTS, {"file": file(content)}))
    assert (failed["status"], failed["error"], failed["report"]) == ("failed", NOTHING_RECOGNISED, None)


def test_a_collected_file_claims_no_owner_and_reaches_no_cluster(client, cluster):
    claimed = replace(pasted(PS), job="28", scheduler="slurm", cluster="lab", owner="bob")
    headers = bearer("alice")
    assert outcome(client, post(client, headers, text=write_collected(claimed)), headers)["report"]["cluster"] == "lab"
    assert StoredReport.objects.values_list("owner", "lane", "job").get() == ("alice", "", "28")


def test_input_that_cannot_even_be_opened_fails_with_the_reason(client, monkeypatch):
    monkeypatch.setattr("reports.submit.read_uploads", Mock(side_effect=BadInput("It is of a later version.")))
    failed = outcome(client, post(client, text="x"))
    assert (failed["status"], failed["error"]) == ("failed", "It is of a later version.")
    assert "It is of a later version." in client.get(failed["url"]).text


def test_a_secret_is_masked_before_it_is_stored(client):
    post(client, text=PS.replace("--steps 5", "--password=hunter2"))
    kept = zlib.decompress(Content.objects.get().collection)
    assert b"./solver" in kept
    assert b"hunter2" not in kept


@pytest.mark.parametrize(
    "body", ["", "{", "[]", "{}", '{"text": ["x"]}', '{"cluster": "lab"}', '{"text": "x", "job": "1\\u0000"}', b"\xff"]
)
def test_a_malformed_body_is_refused_with_an_error(client, body):
    response = client.generic("POST", REPORTS, body, CONTENT_TYPE="application/json")
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_every_other_refusal_has_the_same_shape(client):
    responses = [
        client.post(REPORTS, "x", content_type="text/plain"),
        client.post(REPORTS, "x", content_type="multipart/form-data"),
        client.delete(REPORTS),
        client.get(f"{REPORTS}/nonsense"),
        client.get("/api/v2/reports"),
        client.get(REPORTS, headers={"Host": "elsewhere.example"}),
        client.post(REPORTS, {"file": [file(b"x") for _ in range(MOST_FILES + 1)]}),
    ]
    assert [response.status_code for response in responses] == [415, 400, 405, 404, 404, 400, 413]
    assert all(list(response.json()) == ["error"] for response in responses)


def test_text_just_over_the_limit_is_refused(client):
    assert post(client, text=("x" * 999 + "\n") * (MOST_BYTES // 1000) + "x").status_code == 413
    assert not StoredReport.objects.exists()


@pytest.mark.parametrize(("name", "nodes", "status"), [("x", "n[1-999999999]", 413), ("x[1-999999999]", "n1", 202)])
def test_a_node_set_over_the_limit_is_refused_but_not_text_that_looks_like_one(client, name, nodes, status):
    squeue = f"JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n27 batch {name} alice R 0:10 1 {nodes}\n"
    assert post(client, text=squeue).status_code == status


def test_a_burst_of_thirty_is_allowed_and_the_allowance_comes_back(client):
    assert {post(client, text="x").status_code for _ in range(30)} == {202}
    Allowance.objects.update(restored_at=F("restored_at") + timedelta(seconds=30))  # however long the burst took
    refused = post(client, text="x")
    assert (refused.status_code, list(refused.json())) == (429, ["error"])
    assert int(refused["Retry-After"]) > 0
    assert post(client, bearer("alice"), text="x").status_code == 202
    Allowance.objects.update(restored_at=F("restored_at") - timedelta(seconds=32))
    assert post(client, text="x").status_code == 202


def test_a_look_up_needs_a_token_and_a_session_will_not_do(alice, cluster):
    response = post(alice, cluster="lab", job="27")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_wrong_revoked_or_disabled_token_is_refused_even_where_none_is_needed(client):
    revoked, disabled = bearer("alice"), bearer("bob")
    ApiToken.objects.filter(user__username="alice").delete()
    User.objects.filter(username="bob").update(is_active=False)
    for headers in ({"Authorization": "Bearer wrong"}, revoked, disabled):
        assert post(client, headers, text=PS).status_code == 401


def test_only_a_digest_of_a_token_is_stored():
    token = new_token(account("alice"))
    assert token[3:] not in str(ApiToken.objects.values().get())


def test_a_token_opens_the_page_too(client):
    headers = bearer("alice")
    url = outcome(client, post(client, headers, text=PS), headers)["url"]
    assert (client.get(url).status_code, client.get(url, headers=headers).status_code) == (404, 200)


def test_another_users_job_fails_in_the_words_of_a_missing_one(client, cluster):
    headers = bearer("alice")
    own, bobs, missing = (outcome(client, post(client, headers, job=job), headers) for job in (27, 28, 29))
    assert [own["status"], bobs["status"], missing["status"]] == ["done", "failed", "failed"]
    assert bobs["error"].replace("28", "29") == missing["error"]
    assert sorted(LookUp.objects.values_list("user", "cluster", "job")) == [
        ("alice", "lab", j) for j in ("27", "28", "29")
    ]


def test_a_look_up_by_staff_is_seen_by_the_jobs_owner_alone(client, cluster):
    sam = bearer("sam", staff=True)
    path = f"{REPORTS}/{outcome(client, post(client, sam, cluster='lab', job='28'), sam)['id']}"
    assert [client.get(path, headers=bearer(name)).status_code for name in ("bob", "alice")] == [200, 404]


@pytest.mark.parametrize("body", [{"cluster": "other", "job": "27"}, {"cluster": "lab", "job": "27; id"}])
def test_an_unknown_cluster_or_a_malformed_job_id_is_refused_at_once(client, cluster, body):
    assert post(client, bearer("alice"), **body).status_code == 400
    assert not StoredReport.objects.exists()


def test_links_are_made_from_the_public_url(client, settings):
    configure(settings, public_url="https://hpc.example.org")
    assert post(client, bearer("alice"), text=PS).json()["url"].startswith("https://hpc.example.org/r/")


def test_the_docs_describe_both_routes_and_load_nothing_from_elsewhere(client):
    schema = client.get("/api/v1/openapi.json").json()
    assert set(schema["paths"]) == {REPORTS, REPORTS + "/{id}"}
    assert set(schema["paths"][REPORTS]["post"]["requestBody"]["content"]) == {
        "application/json",
        "multipart/form-data",
    }
    page = client.get("/api/v1/docs").text
    assert "/static/ninja/swagger-ui-bundle.js" in page
    assert "://" not in page
