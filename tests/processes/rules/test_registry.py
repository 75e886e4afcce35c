import re

from jobexplain.processes.rules.registry import RULES
from tests.support import ROOT

MANUAL = (ROOT / "docs/processes.md").read_text()


def test_the_manual_lists_every_rule():
    assert sorted(re.findall(r"\| `(processes\.[\w-]+)` \|", MANUAL)) == sorted(rule.code for rule in RULES)
