"""The cells of ps, top and htop: what each column looks like, and the values in it."""

import functools
import re

from jobexplain.text.layout import TEXT, WORD
from jobexplain.text.values import parse_duration, parse_number, parse_size

# Where ps -m lists threads under their process, each has a dash in the other's columns.
ID = r"\d{1,10}+|-"
COUNT = r"-?\d++|-"
PERCENT = r"\d++(?:[.,]\d*+)?%?|-"
SIZE = r"\d++(?:[.,]\d++)?[BKMGTPkmgtp]?[+-]?|-"
STATE = r"[RSDTZIXWUtPBLO][<>NLslEWXVJCA+]{0,5}+|-"
CLOCK = r"(?:\d++[-h])?\d++(?>(?::\d\d){1,2})(?:[.,]\d++)?"
TIME = rf"{CLOCK}|\d++(?:[.,]\d++)?[mhdw]?(?:\+?\d++[hd]?)?|-"
TTY = r"\?\??|-|(?:pts|tty|pty|hvc|cons)\S*+|s\d{3}|[pqv]\d-?|\d\d?-"
# `Tue Nov 12 17:21:12 2024`, `Nov 12`, one word such as `Nov12` and `17:21`, or `12 nov.`.
START = (
    r"\S++ ++\S++ ++\S++ ++\d\d:\d\d:\d\d ++\d{4}|[^\W\d]{3,5}+\.? {1,2}\d\d?|[^\s\d]*+\d\S*+|\d\d? [^\W\d]{3,5}+\.?|-"
)

# Each field, with its pattern and its names in headers and in `ps -o`, the most telling first. top
# translates its headers, so its French, German, Spanish, Portuguese, Polish and Chinese names follow the English.
FIELDS = {
    "pid": (ID, "PID 进程号"),
    "ppid": (ID, "PPID"),
    "tid": (ID, "LWP SPID TID"),
    "tgid": (ID, "TGID"),
    "thread_count": (r"\d++(?:/\d++)?|-", "NLWP THCNT NTH #TH THR"),
    "user": (WORD, "USER USERNAME EUSER UNAME RUSER UID EUID RUID LOGIN UTIL. BENUTZER USUARIO USUÁRIO UŻYTK."),
    "state": (STATE, "STAT S"),
    "state_word": (WORD, "STATE"),
    "tty": (TTY, "TTY TNAME"),
    "short_tty": (WORD, "TT"),
    "start": (START, "START STIME STARTED LSTART START_TIME BSDSTART"),
    "elapsed": (TIME, "ELAPSED ETIME ETIMES"),
    "time": (TIME, "TIME+ TIME TIMES CPUTIMES TEMPS+ ZEIT+ HORA+ TEMPO+ CZAS+"),
    "clock": (CLOCK, "CPUTIME BSDTIME"),
    "percent": (PERCENT, "%CPU CPU% PCPU WCPU C"),
    "per_mille": (COUNT, "CP"),
    "memory": (SIZE, "RSS RES RSZ RSSIZE MEM RSIZE REZ"),
    "virtual": (SIZE, "VIRT VSZ VSIZE WIRT"),
    "shared": (SIZE, "SHR SHARE WSP"),
    "memory_percent": (PERCENT, "%MEM MEM% PMEM %VSZ %PAM"),
    "processor": (COUNT, "PSR P CPUID"),
    "wait_channel": (WORD, "WCHAN"),
    "cgroup": (WORD, "CGROUP CGROUPS"),
    "command": (TEXT, "ARGS COMMAND CMD COMM UCOMM UCMD FNAME COM. BEFEHL ORDEN COMANDO KOMENDA"),
}
_UNUSED = {
    TEXT: "ENVIRON TDNAME",
    COUNT: "PGID PGRP SID TPGID GID EGID RGID SUID MAJFL MINFL MAJFLT MINFLT MAJ_FLT MIN_FLT NUMA NIVCSW NVCSW",
    SIZE: "SZ SIZE TRS DRS SWAP CODE DATA USED PSS USS",
    r"-?\d++|-|rt|RT|[-<N]\d*+": "PR PRI PRIO NI NICE RTPRIO",
    WORD: "F FLAGS ADDR CPU CLS POL SCH SESS JOBC GROUP EGROUP RGROUP SUSER SUPGID SUPGRP SUPGIDS SUPGRPS LABEL UNIT "
    "SCNT SYSTEM PENDING BLOCKED IGNORED CAUGHT STACKP ESP EIP TMOUT NMAJ NMIN NDRT OOMA OOMS VMJ VMN LXC CGNAME NU "
    "SYSTIME UTIME TDADDR LIB",
}
COLUMNS = {
    **{name: pattern for pattern, names in _UNUSED.items() for name in names.split()},
    **{name: pattern for pattern, names in FIELDS.values() for name in names.split()},
}

_HOURS_FIRST = re.compile(r"(\d+)[h,](\d\d)(?::(\d\d))?")  # top's `100,05`, busybox's `2h13`, htop's `1h02:33`
_DAYS_FIRST = re.compile(r"\d+d\d\d")
_STATE_WORDS = {"run": "R", "cpu": "R", "sle": "S", "stu": "U", "sto": "T", "zom": "Z", "idl": "I"}

# Most cells of a long listing repeat, and a remembered value is also stored only once.
_remembered = functools.lru_cache(maxsize=4096)


@_remembered
def seconds_in(cell: str | None) -> float | None:
    if not cell or len(cell) > 30:
        return None
    minutes, _, seconds = cell.partition(":")
    if minutes.isdecimal() and seconds.isdecimal():
        return int(minutes) * 60.0 + int(seconds)
    if hours := _HOURS_FIRST.fullmatch(cell):
        return int(hours[1]) * 3600.0 + int(hours[2]) * 60 + int(hours[3] or 0)
    duration = parse_duration(f"{cell}h" if _DAYS_FIRST.fullmatch(cell) else cell.replace("+", " "))
    return duration and round(duration, 2)


@_remembered
def percent_in(cell: str | None) -> float | None:
    return parse_number(cell.rstrip("%.,")) if cell else None


def bytes_in(cell: str | None) -> int | None:
    if cell and len(cell) < 20 and cell.isdecimal():
        return int(cell) << 10
    return parse_size(cell.rstrip("+-"), "k") if cell else None


@_remembered
def state_in(cell: str | None) -> str | None:
    """Linux's letters, also for the words of macOS and BSD and the O of Solaris."""
    if not cell or cell == "-":
        return None
    return cell.replace("O", "R") if re.fullmatch(STATE, cell) else _STATE_WORDS.get(cell[:3].lower(), "S")


@_remembered
def word_in(cell: str | None) -> str | None:
    return None if cell in ("", "-") else cell
