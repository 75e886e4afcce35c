"""The process rules."""

from jobexplain.model.rule import Rule
from jobexplain.processes.rules.health import healthy, inconclusive, too_young
from jobexplain.processes.rules.trouble import TROUBLE

RULES: tuple[Rule, ...] = (*TROUBLE, too_young, inconclusive, healthy)
