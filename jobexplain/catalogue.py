"""Every reader and every rule."""

from jobexplain.processes import registry as process_readers
from jobexplain.processes.rules import registry as process_rules
from jobexplain.schedulers.clock import read_clock
from jobexplain.schedulers.complaints import complaint_reader
from jobexplain.schedulers.output import registry as output
from jobexplain.schedulers.registry import SCHEDULERS

# Process listings go first: they are the longest inputs, and a command line in one may quote anything.
# A job's output and the schedulers' errors go last, since they are whatever no one else knows.
READERS = (
    *process_readers.READERS,
    *(reader for scheduler in SCHEDULERS.values() for reader in scheduler.readers),
    read_clock,
    *output.READERS,
    *(complaint_reader(one.name, one.title, one.complaints) for one in SCHEDULERS.values() if one.complaints),
)
# Of two equal findings the earlier leads, and a job's own last words say more than its exit code.
RULES = {
    rule.code: rule
    for rules in (output.RULES, *(scheduler.rules for scheduler in SCHEDULERS.values()), process_rules.RULES)
    for rule in rules
}
