import re
from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from benchmarks.cluster import MadeJob
from reports.summaries.models import Entry, Mute, Subscription
from tests.lab.smtp import body
from tests.survey.made import CLUSTER, FAILED, on_drained

DAY = timedelta(days=1)


def jobs_shown(response):
    return [line.job for line in response.context["lines"]]


def test_before_the_first_summary_the_page_says_when_it_comes(site, alice):
    assert "each day at 6:00 UTC" in alice.get("/summaries").text


def test_the_page_holds_all_items_each_one_click_from_an_explanation(site, staff):
    def page(number):
        with CaptureQueriesContext(connection) as queries:
            return staff.get("/summaries", {"page": number}), len(queries)

    site.jobs = [MadeJob(number, f"user{number}", **FAILED, cpus=number) for number in range(1, 53)]
    site.summarise()
    (first, many), (second, few) = page(1), page(2)
    assert jobs_shown(first) + jobs_shown(second) == [str(number) for number in range(52, 0, -1)]
    assert (first.text.count(">Report</a>"), first.text.count(">Explain</button>")) == (20, 30)
    assert 'name="cluster" value="lab"><input type="hidden" name="job" value="1"' in second.text
    assert many == few


def test_it_shows_what_is_new_what_is_gone_and_the_trend(site, smtp, staff):
    site.jobs = [MadeJob(1, "alice", **on_drained("n4")), MadeJob(2, "bob", **FAILED)]
    site.drained = {"n4": "bad DIMM"}
    site.summarise()
    site.now += DAY
    site.jobs = [*(MadeJob(number, "carol", **on_drained("n4")) for number in (3, 4, 5)), MadeJob(6, "dave", **FAILED)]
    site.summarise()
    page, mail = staff.get("/summaries"), body(smtp.messages[-1])
    for text in (page.text, mail):
        assert "1 new since the last summary. 1 of the last summary is gone." in text
        assert "since 2026-03-01, last time with 1 job" in text
    assert re.findall(r"\[new\] (\w+)", mail) == ["Failed"]
    assert "Blocked by an outage: 3 (+2)" in mail
    assert page.context["parts"][0].trends[0].values == [1, 3]
    assert jobs_shown(staff.get("/summaries?new")) == ["6"]
    assert jobs_shown(staff.get(page.context["earlier"].get_absolute_url())) == ["1", "2"]


def test_a_muted_item_is_left_out_through_its_last_day(site, smtp, staff):
    site.jobs, site.drained = [MadeJob(1, "alice", **on_drained("n4"))], {"n4": "bad DIMM"}
    site.summarise()
    staff.post(f"/summaries/items/{Entry.objects.get(folded=False).pk}/mute", {"until": "2026-03-02"})
    page = staff.get("/summaries")
    assert jobs_shown(page) == []
    assert "<td>Blocked by an outage on lab: node n4</td><td>2026-03-02</td><td>sam</td>" in page.text
    site.jobs = [MadeJob(2, "bob", **on_drained("n4"))]
    for _ in range(2):
        site.now += DAY
        site.summarise()
    assert ["bad DIMM" in body(mail) for mail in smtp.messages] == [True, False, True]
    assert "1 muted" in body(smtp.messages[1])


def test_a_mute_needs_a_day_to_come_and_can_be_ended(site, staff):
    site.jobs = [MadeJob(1, "alice", **FAILED)]
    site.summarise()
    path = f"/summaries/items/{Entry.objects.get().pk}/mute"
    answers = [staff.post(path, {"until": day}).status_code for day in ("2026-02-28", "soon", "2026-03-01")]
    assert answers == [400, 400, 302]
    staff.post(f"/summaries/mutes/{Mute.objects.get().pk}/end")
    assert jobs_shown(staff.get("/summaries")) == ["1"]


def test_a_user_sees_their_own_part_and_staff_anyones(site, settings, alice, staff):
    settings.CLUSTERS = {"far": replace(CLUSTER, name="far"), "lab": CLUSTER}
    site.jobs = [MadeJob(1, "alice", **on_drained("n4")), MadeJob(2, "bob", **on_drained("n4"), cpus=8)]
    site.drained = {"n4": "bad DIMM"}
    site.summarise()
    own = alice.get("/summaries?user=bob")
    assert jobs_shown(own) == jobs_shown(staff.get("/summaries?user=alice")) == ["1"]
    assert "Not all of far could be read" in own.text
    assert "SSH" not in own.text
    assert jobs_shown(staff.get("/summaries?own")) == []


def test_opting_in_needs_an_address(site, alice):
    for address in ("", "alice", "a@example.org\nBcc: b@example.org"):
        assert alice.post("/summaries/mail", {"own_part": "on", "address": address}).status_code == 400
    assert "staff" not in alice.get("/summaries/mail").text
    alice.post("/summaries/mail", {"own_part": "on", "address": "a@example.org"})
    assert list(Subscription.objects.values_list("address", "own_part")) == [("a@example.org", True)]
    alice.post("/summaries/mail", {"address": "a@example.org"})
    assert not Subscription.objects.get().own_part
