import pytest

from jobexplain.catalogue import RULES
from jobexplain.model.errors import BadInput
from jobexplain.model.report import JobEntry
from reports.site import advice_for, load_advice
from tests.documents import document, finding
from tests.reports.app import configure, stored

RULE, OTHER_RULE = list(RULES)[:2]
ADVICE = f"""
advice = [
    {{ text = "everywhere", link = "https://docs.example.org/jobs" }},
    {{ text = "this cluster", cluster = "lab" }},
    {{ text = "another cluster", cluster = "big" }},
    {{ text = "this partition and rule", partition = "gpu", rule = "{RULE}" }},
    {{ text = "another partition", partition = "fat", rule = "{RULE}" }},
    {{ text = "another job's rule", rule = "{OTHER_RULE}" }},
]
"""


@pytest.fixture
def advice_file(tmp_path, settings):
    configure(settings, advice=str(tmp_path / "advice.toml"))
    return tmp_path / "advice.toml"


def test_advice_applies_where_all_that_it_names_matches(advice_file):
    advice_file.write_text(ADVICE)
    jobs = (JobEntry(id="27", scheduler="slurm", queue="batch,gpu"),)
    report = document(finding(code=RULE), finding(code=OTHER_RULE, job="28"), jobs=jobs)
    assert [entry.text for entry in advice_for(report)] == ["everywhere", "this cluster", "this partition and rule"]


def test_advice_and_its_link_are_on_the_page(advice_file, alice):
    advice_file.write_text(ADVICE)
    assert 'href="https://docs.example.org/jobs"' in alice.get(stored().get_absolute_url()).text


@pytest.mark.parametrize("entry", ['rule = "no.such"', 'link = "javascript:x"', 'partiton = "gpu"', "="])
def test_a_wrong_advice_file_is_refused(advice_file, entry):
    advice_file.write_text(f'[[advice]]\ntext = "x"\n{entry}\n')
    with pytest.raises(BadInput, match="advice file"):
        load_advice(str(advice_file))
