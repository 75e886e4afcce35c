"""What the command line at a prompt says about the listing under it."""

import re
from dataclasses import dataclass

from jobexplain.text.block import Block
from jobexplain.text.prose import is_prose

_FILTER = re.compile(r"\|\s*+(?:\S*/)?(?:[efz]?grep|rg|awk|sed|head|tail)\b")
_FORMAT = re.compile(
    r"(?:^| )(?:-?[a-zA-Z]{0,8}o ++|-[a-zA-Z]{0,8}?o(?=[a-z%]{3})|--format[ =])(\"[^\"]*+\"|'[^']*+'|\S++)"
)
_WITH_VALUE = re.compile(r"(?:^| )(?:-[a-zA-Z]{0,8}[uUpCgGtqd]|--(?:sort|user|p?pid|cols|width)) ++[^\s-]\S*+")
_SELECTION = re.compile(r"(?:^| )(?:-?[a-zA-Z]{0,8}[pCq] ?\S|--p?pid|\d)")
_LONGEST = 2000
_INTRODUCTION_LINES = 40


@dataclass(frozen=True)
class Invocation:
    arguments: str = ""
    known: bool = False  # the prompt shows that this program was run
    filtered: bool = False

    def has(self, letters: str, dashed: bool = True) -> bool:
        """Whether one of these options was given. To ps, `-H` and `H` are different options."""
        words = _WITH_VALUE.sub(lambda option: f" {option[0].split()[0]}", self._without_formats).split()
        options = [word for word in words if re.fullmatch("-[a-zA-Z]+\\d*" if dashed else "[a-zA-Z]+", word)]
        return any(letter in option for option in options for letter in letters)

    @property
    def _without_formats(self) -> str:
        return _FORMAT.sub(lambda option: option[0][: option.start(1) - option.start()], self.arguments)

    @property
    def columns(self) -> list[str]:
        """The names given to `-o`, without their widths and titles."""
        keywords = (
            word for listed in _FORMAT.findall(self.arguments) for word in re.split("[, ]", listed.strip("'\""))
        )
        return [re.split("[:=]", keyword)[0].upper() for keyword in keywords if keyword]

    @property
    def selects(self) -> bool:
        """Whether it asks for some processes by ID or by name."""
        return bool(_SELECTION.search(_WITH_VALUE.sub(_only_selections, self._without_formats)))

    @property
    def only_pid(self) -> int | None:
        pids = re.findall(r"(?:^| )-[a-zA-Z]{0,8}p ?(\S+)", self.arguments)
        return int(pids[0]) if len(pids) == 1 and re.fullmatch(r"\d{1,10}", pids[0]) else None


def _only_selections(option: re.Match[str]) -> str:
    return option[0] if _SELECTION.match(option[0]) else ""


def invocation_of(program: str, block: Block) -> Invocation:
    """The program may stand behind `ssh`, `srun` or `watch`, and before a pipe."""
    command = (block.command or "")[:_LONGEST]
    found = re.search(rf"(?:^|[\s/'\"]){program}(?![^\s'\"|;])([^|;&>]*)", command)
    if not found:
        return _mentioned(program, block)
    arguments = found[1].strip()
    unpaired = "".join(quote for quote in "'\"" if arguments.count(quote) % 2)
    return Invocation(arguments.rstrip(unpaired), True, bool(_FILTER.search(command, found.end())))


def _mentioned(program: str, block: Block) -> Invocation:
    """People also name the command in a sentence: "this is `top -H`". Of two, neither is known to be the one."""
    texts = (line.text[:_LONGEST] for line in block.lines[:_INTRODUCTION_LINES] if f"{program} " in line.text)
    introduction = "\n".join(text for text in texts if "`" in text or is_prose(text))
    mentions = re.findall(rf"`(?:\$ |sudo )?{program} ([^`|\n]++)|\b{program}((?>(?: -[a-zA-Z]++)+))", introduction)
    named = {"".join(mention).strip() for mention in mentions}
    return Invocation(named.pop()) if len(named) == 1 and not block.command else Invocation()
