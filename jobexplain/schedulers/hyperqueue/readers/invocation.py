"""An `hq` command line, cut into its verb, its options and the rest."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.schedulers.hyperqueue.facts import Inventory, Listed
from jobexplain.text.block import Block

_LONGEST_COMMAND = 8000
_PROGRAM = re.compile(r"(?:^|[\s/])hq\s")
_SWITCHES = frozenset({
    "--all", "--debug", "--help", "--no-detect-resources", "--no-dry-run", "--no-hyper-threading", "--progress",
    "--stdin", "--task-dir", "--verbose", "--wait", "-v", "-vv",
})  # fmt: skip
_VERB_OF_ALIAS = {"submit": "job submit", "jobs": "job list"}
_INVENTORIES: dict[str, Listed] = {"job list": "jobs", "worker list": "workers", "alloc list": "queues"}


@dataclass
class Invocation:
    verb: str = ""  # "job submit"
    options: dict[str, list[str]] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    piped: bool = False

    def option(self, *names: str) -> str | None:
        return next((self.options[name][-1] for name in names if name in self.options), None)

    def subject(self, *verbs: str) -> str | None:
        """The one job or queue that a command with one of these verbs asks about."""
        first = self.arguments[0] if self.verb in verbs and self.arguments else ""
        return first if first.isdecimal() else None


def parse_invocation(command: str | None) -> Invocation:
    """What follows `hq`. Any other command gives an empty verb."""
    if not command or len(command) > _LONGEST_COMMAND or not (program := _PROGRAM.search(command)):
        return Invocation()
    lexer = shlex.shlex(command[program.end() :], posix=True, punctuation_chars="|&;<>")
    lexer.whitespace_split = True
    try:
        return parse_words(list(lexer))
    except ValueError:  # a quote that is never closed
        return Invocation()


def parse_words(given: Iterable[str]) -> Invocation:
    call, words = Invocation(), iter(given)
    for word in words:
        if word[:1] in tuple("|&;<>"):
            call.piped = word == "|"
            break
        if word == "--" or (call.verb == "job submit" and not word.startswith("-")):
            call.arguments += [word] * (word != "--") + list(words)
        elif word.startswith("-"):
            name, equals, value = word.partition("=")
            call.options.setdefault(name, []).append(value if equals or name in _SWITCHES else next(words, ""))
        elif " " in call.verb:
            call.arguments.append(word)
        else:
            call.verb = f"{call.verb} {word}" if call.verb else _VERB_OF_ALIAS.get(word, word)
    return call


def is_whole(block: Block, call: Invocation) -> bool:
    """Whether the output lists everything, as far as the text tells."""
    return not block.elided and not call.piped and not call.option("--filter", "--task-status", "--tasks")


def empty_inventory(call: Invocation, line: Line) -> Inventory | None:
    """What an empty answer to a listing command proves."""
    kind = _INVENTORIES.get(call.verb)
    return Inventory(line=line, of=kind, ids=frozenset()) if kind else None
