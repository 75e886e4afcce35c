import pytest

from jobexplain.catalogue import RULES
from tests.reports.page.pages import words

pytestmark = pytest.mark.django_db


def test_every_rule_is_documented():
    assert [code for code, rule in RULES.items() if not rule.name or len(rule.explanation.split()) < 15] == []


def test_the_index_leads_to_each_rules_own_explanation(client):
    index = client.get("/rules/").text
    for code, rule in RULES.items():
        assert f'href="/rules/{code}"' in index
        page = words(client.get(f"/rules/{code}").text)
        assert rule.name in page
        assert " ".join(rule.explanation.replace("`", "").split()[-5:]) in page


def test_a_code_that_no_rule_has_is_not_found(client):
    assert client.get("/rules/slurm.no-such-rule").status_code == 404
