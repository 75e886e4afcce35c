import re
from typing import get_type_hints

from jobexplain.model.thresholds import Thresholds
from jobexplain.processes.rules.registry import RULES
from tests.support import ROOT

MANUAL = (ROOT / "docs/processes.md").read_text()


def test_the_manual_lists_every_rule():
    assert sorted(re.findall(r"\| `(processes\.[\w-]+)` \|", MANUAL)) == sorted(rule.code for rule in RULES)


def test_the_manual_states_every_threshold_with_its_default():
    for name, hint in get_type_hints(Thresholds, include_extras=True).items():
        default, meaning = getattr(Thresholds(), name), hint.__metadata__[-1].description
        assert f"| `JOBEXPLAIN_{name.upper()}` | {default} | {meaning} |" in MANUAL
