"""Lists the parts of the output folder."""

from jobexplain.model.rule import Rule
from jobexplain.text.block import Reader

READERS: tuple[Reader, ...] = ()
RULES: tuple[Rule, ...] = ()
