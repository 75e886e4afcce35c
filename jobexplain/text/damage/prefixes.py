"""What mail, chat and loggers put before each line."""

import re

_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?"
_STAMP = rf"[\[(][^\[\]()]{{0,24}}?{_CLOCK}[^\[\]()]{{0,16}}[\])]"
_SYSLOG_STAMP = rf"(?:[A-Z][a-z]{{2}} [ \d]\d {_CLOCK}|\d{{4}}-\d\d-\d\dT{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?)"
_PREFIXES = (
    r" {0,8}(?:[A-Za-z]{1,3}(?=> {2}))?>(?>(?: ?>)*)(?![=&]) ?",  # mail
    rf"(?:{_STAMP}|(?:\d{{4}}-\d\d-\d\d[T ])?{_CLOCK})\s(?:#\S{{1,50}} )?<[ @+]?[^\s<>]{{1,40}}> ?",  # IRC
    r"\[\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?:, [\d/.]{6,10})?\] [\w.-]{1,30}(?: [A-Z]\w{1,20})?: ",  # other chats
    # A scheduler's own syslog lines stay whole, since their readers want the time.
    rf"{_SYSLOG_STAMP} [\w.-]{{1,80}} (?!slurm|sge_|pbs|kernel)[\w./-]{{1,50}}(?:\[\d{{1,10}}\])?:(?: |$)",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z(?: |$)",  # a CI log
)
_PREFIX = re.compile(f"(?:{'|'.join(_PREFIXES)}){{1,3}}")
# Mailing-list archives rewrite anything that looks like an address.
_QUEUE_AT_HOST = re.compile(r"(?<=\w\.q) at (?=\w)")


def without_prefix(line: str) -> str:
    if prefix := _PREFIX.match(line):
        line = line[prefix.end() :]
    return _QUEUE_AT_HOST.sub("@", line) if ".q at " in line else line
