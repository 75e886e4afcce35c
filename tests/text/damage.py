"""The kinds of damage that pastes suffer, each a function over a list of lines, grouped in the order they happen."""

import html
import quopri
import re
import textwrap


def each(template):
    return lambda lines: [template.format(line) if line.strip() else line for line in lines]


def every(template):
    return lambda lines: [template.format(line) for line in lines]


def within(before, after):
    return lambda lines: [before, *lines, after]


def squeezed(lines):
    """As a web page shows them. Forest art and blank cells depend on their spaces, so those lines stay."""
    return [line if "\\_" in line else " ".join(line.split()) for line in lines]


def mail_wrapped(lines, width=72):
    pieces = (textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False) for line in lines)
    return [piece for wrapped in pieces for piece in wrapped or [""]]


STAGES = [
    {
        "header lost its indent": lambda lines: [lines[0].lstrip(), *lines[1:]],
        "squeezed spaces": squeezed,
        "decimal commas": lambda lines: [re.sub(r"(?<= \d)\.(?=\d )", ",", line) for line in lines],
        "padded": lambda lines: [line.ljust(200) for line in lines],
    },
    {
        "colours": each("\x1b[0;32m{}\x1b[0m"),
        "non-breaking spaces": lambda lines: [line.replace(" ", "\xa0") for line in lines],
        "tabs": lambda lines: [re.sub(r"^ {8}", "\t", line) for line in lines],
    },
    {"elided": lambda lines: [*lines[:-1], "...", lines[-1]], "prompt after": lambda lines: [*lines, "[kim@login ~]$"]},
    {
        "bold": lambda lines: [*lines[:-1], f"**{lines[-1]}**"],
        "backticks": each("`{}`"),
        "quotes": each('"{}"'),
        "bullets": each("- {}"),
        "indented": each("    {}"),
    },
    {"double spaced": lambda lines: [part for line in lines for part in (line, "")]},
    {"fenced": within("```console", "```"), "jira": within("{noformat}", "{noformat}")},
    {"prose": within("Hello, can someone tell me what is wrong with this?\n", "\nThanks in advance for any help.")},
    {
        "mail quoting": every("> {}"),
        "chat": every("[2026-03-01 08:00:00] <kim> {}"),
        "syslog": every("Mar  1 08:00:00 login kim[77]: {}"),
    },
    {
        "html": lambda lines: ["<pre>", *map(html.escape, lines), "</pre>"],
        "html breaks": lambda lines: [f"{html.escape(line).replace('  ', ' &nbsp;')}<br>" for line in lines],
        "quoted-printable": lambda lines: [
            "Content-Transfer-Encoding: quoted-printable\n",
            quopri.encodestring("\n".join(lines).encode()).decode(),
        ],
    },
    {"CRLF": every("{}\r")},
]


def damaged(text, kinds):
    """`kinds` holds one name, or None, for each stage."""
    lines = text.strip("\n").split("\n")
    for stage, kind in zip(STAGES, kinds, strict=True):
        if kind:
            lines = "\n".join(stage[kind](lines)).split("\n")
    return "\n".join(lines)
