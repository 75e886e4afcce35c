"""The messages by which programs say why they gave up, each with its meaning and its remedy."""

import re
from dataclasses import dataclass
from enum import IntEnum

from jobexplain.model.findings import Cause


class Weight(IntEnum):
    """Of several messages, the weightiest is the one to quote."""

    LAST_LINE = 0
    AFTERMATH = 1  # follows the real error
    VAGUE = 2  # also common in the output of healthy jobs, and at a prompt
    CRASH = 3
    CAUSE = 4


@dataclass(frozen=True, kw_only=True)
class Symptom:
    name: str
    pattern: re.Pattern[str]  # the group that matched last fills `{}` in `says` and `command`
    says: str  # follows "Job 27 failed because "
    remedy: str
    command: str | None = None
    cause: Cause = "exit_code"
    weight: Weight = Weight.CAUSE
    exit_codes: tuple[int, ...] = ()  # one of these ends a script whose last command failed in this way
    follows_from: tuple[str, ...] = ()  # if one of these came earlier, it is the root


# How bash and dash start a complaint about a script, as opposed to a line typed at a prompt.
_IN_SCRIPT = r"^\S++ (?:line )?\d++: "
_SET_UP = ("line endings", "module")

SYMPTOMS = (
    Symptom(
        name="line endings",
        pattern=re.compile(r"\\r': command not found|(?:\^M|\r|\\r)['’]?: (?:bad interpreter|not found|No such file)"),
        says="its script has Windows line endings (CRLF), which the shell takes for part of each command",
        remedy="Convert the script to Unix line endings, and submit it again.",
        command=r"sed -i 's/\r$//' SCRIPT",
    ),
    Symptom(
        name="module",
        pattern=re.compile(
            r"module\(s\) are unknown: *\"?([^\s\"]++)|Unable to locate a modulefile for '([^']++)'"
            r"|cannot be loaded as requested: *\"?([^\s\"]++)"
        ),
        says="the environment module `{}` could not be loaded",
        remedy="Look up its exact name and version, and mend the `module load` line.",
        command="module avail {}",
    ),
    Symptom(
        name="module",
        pattern=re.compile(rf"{_IN_SCRIPT}module: (?:command )?not found"),
        says="the `module` command is not set up in its shell, so none of its software was loaded",
        remedy="Start the script with `#!/bin/bash -l`, which reads the site's login scripts.",
    ),
    Symptom(
        name="command",
        pattern=re.compile(
            rf"{_IN_SCRIPT}(?:exec: )?([^\s:]++): (?:command )?not found|execve\(\): ([^\s:]++): No such file"
            r"|env: [‘']?([^\s:’']++)[’']?: No such file|: ([^\s:]++): bad interpreter"
        ),
        says="the command `{}` was not found",
        remedy="Check its spelling. Load its module or activate its environment in the script, or give its full path.",
        command="command -v {}",
        exit_codes=(127, 126, 2),
        follows_from=_SET_UP,
    ),
    Symptom(
        name="library",
        pattern=re.compile(r"(?<!\S)([^\s:]++): cannot open shared object file|version [`'](\w[\w.]++)' not found"),
        says="the shared library `{}` was not found",
        remedy="In the script, load the modules with which the program was built. `ldd` lists what it lacks.",
        command="ldd PROGRAM",
        exit_codes=(127, 1),
        follows_from=_SET_UP,
    ),
    Symptom(
        name="package",
        pattern=re.compile(r"Error: No module named '?([\w.]++)|there is no package called [‘']([\w.]++)"),
        says="the package `{}` is not installed for the interpreter that it ran",
        remedy="Activate the right environment in the script, or install the package there.",
        follows_from=_SET_UP,
    ),
    Symptom(
        name="quota",
        pattern=re.compile(r"Dis[ck] quota exceeded"),
        says="your disk quota is used up",
        remedy="Delete or move files, or write to scratch space. A quota may count files as well as bytes.",
        command="quota -s",
    ),
    Symptom(
        name="disk",
        pattern=re.compile(r"No space left on device"),
        says="a file system that it writes to is full",
        remedy="Write elsewhere. If the path is in /tmp or /dev/shm, the full one is on the node: set `TMPDIR`.",
        command="df -h",
    ),
    Symptom(
        name="GPU memory",
        pattern=re.compile(
            r"(?:CUDA|HIP)(?: error:)? out of memory|CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation"
            r"|OOM when allocating tensor|CUBLAS_STATUS_ALLOC_FAILED"
        ),
        says="its GPU ran out of memory",
        remedy="Use a smaller batch or model, or ask for a GPU with more memory. More host memory does not help.",
        cause="out_of_memory",
    ),
    Symptom(
        name="Java memory",
        pattern=re.compile(
            r"java\.lang\.OutOfMemoryError|insufficient memory for the Java Runtime|enough space for .{0,20}object heap"
        ),
        says="Java ran out of memory",
        remedy="Set Java's own limit, `-Xmx`, to about 80% of the job's memory, and raise both if that is too little.",
        cause="out_of_memory",
    ),
    Symptom(
        name="memory",
        pattern=re.compile(
            r"MemoryError(?::|$)|std::bad_alloc|cannot allocate vector of size|: Cannot allocate memory"
            r"|insufficient virtual memory"
        ),
        says="its program asked for more memory than it could get",
        remedy="Ask for more memory, or hold less data at once.",
        cause="out_of_memory",
    ),
    Symptom(
        name="killed",
        pattern=re.compile(r": line \d++: ++\d++ Killed\b"),
        says="one of its commands was killed from outside, which most often means that memory ran out",
        remedy="Compare its peak memory with its request, and its run time with its limit. Raise the one that it hit.",
        cause="out_of_memory",
        weight=Weight.CRASH,
        exit_codes=(137,),
    ),
    Symptom(
        name="slots",
        pattern=re.compile(r"There are not enough slots available in the system to satisfy the (\d++)"),
        says="`mpirun` was to start {} ranks, which is more than the job has slots",
        remedy="Ask for as many tasks as there are ranks, or leave out `-np` so that `mpirun` uses what the job has.",
    ),
    Symptom(
        name="permission",
        pattern=re.compile(
            rf"{_IN_SCRIPT}(?:cannot create )?([^:]++): Permission denied|\[Errno 13\] Permission denied: '([^']++)'"
            r"|execve\(\): (?!\S*/slurm_script)([^:]++): Permission denied"
            r"|cannot [a-z ]{4,20}[‘']([^’']++)[’'][a-z ]*+: Permission denied"
        ),
        says="permission to use `{}` was denied",
        remedy="Check its owner and mode, and those of its folders. A program needs `chmod +x`.",
        command="ls -ld -- {}",
        exit_codes=(126, 1, 2),
    ),
    Symptom(
        name="file",
        pattern=re.compile(
            rf"{_IN_SCRIPT}(?:cd: )?([^:]++): No such file or directory|No such file or directory: '([^']++)'"
            r"|can't open file '([^']++)'"
        ),
        says="`{}` does not exist",
        remedy="Check the path. A relative one starts from the job's working folder, and the node must mount it.",
        command="ls -ld -- {}",
        exit_codes=(127, 1, 2),
    ),
    Symptom(
        name="exception",
        pattern=re.compile(
            r"^(?:\[\w++\]: |Exception in thread \"[^\"]*+\" )?((?=[\w.]{1,80}(?:Error|Exception)\b)[\w.]++(?:: .++)?)$"
        ),
        says="its program stopped with `{}`",
        remedy="The traceback next to that line shows where in the code it happened.",
    ),
    Symptom(
        name="segmentation fault",
        pattern=re.compile(r"Segmentation fault(?:$|[:)]| +[(\d./]|  )|SIGSEGV[:,]"),
        says="its program crashed with a segmentation fault: it used memory that is not its own",
        remedy="Try `ulimit -s unlimited` in the script. Otherwise run a small case under a debugger.",
        weight=Weight.CRASH,
        exit_codes=(139, 174, 1),
    ),
    Symptom(
        name="instruction",
        pattern=re.compile(r"Illegal instruction(?:$|[:)]| +[(\d./]|  )"),
        says="its program uses instructions that the node's CPU lacks",
        remedy="Build it without `-march=native`, or ask for the kind of node that it was built on.",
        exit_codes=(132, 1),
    ),
    Symptom(
        name="MPI abort",
        pattern=re.compile(
            r"MPI_ABORT was invoked|called MPI_Abort|BAD TERMINATION OF ONE OF YOUR|Fatal error in P?MPI"
            r"|mpi(?:run|exec) (?:noticed that process rank|detected that one or more)"
        ),
        says="one of its MPI ranks aborted, which ends all the others",
        remedy="The rank's own message, just before this one or in the program's log, has the cause.",
        weight=Weight.AFTERMATH,
    ),
    Symptom(
        name="error",
        pattern=re.compile(
            r"^\W{0,4}+((?:[\w./-]++: )?(?:ERROR|Error|error|FATAL|Fatal|fatal)(?: error)?(?::| in ).++)"
            r"|^(.{1,200}: (?:Permission denied|No such file or directory|command not found))$"
        ),
        says="of an error that it reports as `{}`",
        remedy="Read the lines around that one in the job's output.",
        weight=Weight.VAGUE,
    ),
)

LAST_LINE = Symptom(
    name="last line",
    pattern=re.compile(r"(.++)"),
    says="of something that its output does not name; the last line is `{}`",
    remedy="Put `set -ex` at the top of the script, so that it shows each command and stops at the first that fails.",
    weight=Weight.LAST_LINE,
)

# Every pattern above needs one of these. It keeps a long paste of something else quick to read.
HINT = re.compile(
    r"rror|RROR|xception|FATAL|[Ff]atal|not found|No such|denied|module|memory|exceeded|No space|fault|SIGSEGV|MPI|mpi"
    r"|bad[ _]|Illegal|cannot|can't|no package|OOM|ALLOC|heap|Killed|enough slots|TERMINATION"
)
