"""A stand-in for the `hq` program, which cannot be installed from a package index. It serves prepared answers."""

import json
import shlex

from tests.schedulers.hyperqueue.outputs import pretty

_SCRIPT = """\
#!/bin/sh
echo "$*" >>{calls}
[ "$1" != --server-dir ] || shift 2
[ "$1 $2" = "--output-mode json" ] || exit 2
shift 2
case "$*" in
{cases}
  "job info "*) echo '[]' ;;
  *) echo {refusal}; exit 1 ;;
esac
"""


def script(answers, calls="/dev/null", refusal="no such command"):
    cases = (
        f"  {shlex.quote(command)}) printf %s {shlex.quote(pretty(answer))} ;;" for command, answer in answers.items()
    )
    error = shlex.quote(json.dumps({"error": refusal}))
    return _SCRIPT.format(calls=shlex.quote(str(calls)), cases="\n".join(cases), refusal=error)
