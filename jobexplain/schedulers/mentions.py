"""Finds the job that a fragment is about in the text around it."""

import re

from jobexplain.text.block import Block

_ID = r"(\d{1,10}+(?>(?:_\d{1,10}+)?))(?![\w,-]\d)"
_AFTER_A_KEY = (
    r"(?:\b(?:JobI[dD]=|StepId=|show job (?:-\w++ )?|seff |qstat -x?f |check(?:ing )?job (?>(?:-v )*))"
    r"| -j ?|/job0*+(?=\d++/slurm_script))"
)
# In a sentence, a small number after "job" is seldom an ID.
_IN_A_SENTENCE = r"\b[Jj]ob(?:[ _-]?(?:[Ii][Dd]s?|number))?:? [#`']?(?=\d{3})"
_MENTION = re.compile(rf"(?:{_AFTER_A_KEY}|{_IN_A_SENTENCE}){_ID}")


def mentioned_job(block: Block) -> str | None:
    """The ID that the command names, or else the unread lines, if there is only one."""
    named = set(_MENTION.findall(block.command or ""))
    named = named or set(_MENTION.findall("\n".join(line.text for line in block.unread())))
    return named.pop() if len(named) == 1 else None
