"""The process rules."""

from jobexplain.model.rule import Rule

RULES: tuple[Rule, ...] = ()
