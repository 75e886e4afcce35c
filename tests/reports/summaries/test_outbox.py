from datetime import timedelta

from reports.summaries.outbox import deliver
from reports.work.leases import one_of
from tests.reports.app import configure


def an_hour_later(site):
    site.now += timedelta(hours=1)
    deliver()


def recipients(smtp):
    return [message["To"] for message in smtp.messages]


def test_mail_waits_while_the_server_is_down_and_is_then_sent_once(site, smtp, settings, staff):
    configure(settings, summary_to="a@example.org, b@example.org")
    smtp.stop()
    site.summarise()
    an_hour_later(site)
    assert "2 mails not sent" in staff.get("/summaries").text
    smtp.start()
    an_hour_later(site)
    an_hour_later(site)
    assert recipients(smtp) == ["a@example.org", "b@example.org"]
    assert "not sent" not in staff.get("/summaries").text


def test_a_refusal_holds_up_no_other_mail_and_is_tried_again_only_if_it_may_pass(site, smtp, settings, staff):
    configure(settings, summary_to="gone@example.org,busy@example.org,fine@example.org")
    smtp.refusals = {"gone@example.org": "550 No such user", "busy@example.org": "451 Try later"}
    site.summarise()
    smtp.refusals = {}
    an_hour_later(site)
    assert recipients(smtp) == ["fine@example.org", "busy@example.org"]
    assert "To gone@example.org, refused for good" in staff.get("/summaries").text


def test_mail_that_was_taken_is_not_repeated_when_the_connection_then_breaks(site, smtp):
    smtp.drops_goodbye = True
    site.summarise()
    an_hour_later(site)
    assert recipients(smtp) == ["desk@example.org"]


def test_one_worker_at_a_time_sends(site, smtp):
    with one_of(["sending mail"]):
        site.summarise()
        assert smtp.messages == []
    deliver()
    assert len(smtp.messages) == 1
