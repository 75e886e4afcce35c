"""What a secret looks like. Each pattern begins with a fixed word, which makes the search of 50 MB quick."""

import re
from collections.abc import Iterator

ROW_START = r"[ \t]*+(?:[\w.+-]++[ \t]++){0,3}\d++[ \t]++\S++[ \t]++\S++[ \t]"

# A bare value stops where the JSON, XML or delimited row around it goes on.
_BARE = r"""(?>(?:[^\s"'<\\|]|\\\S|<(?!/)|["'](?=\w)|\|(?![^\s|]{0,200}+\|))+)"""
_VALUE = rf"""(?:"((?>(?:[^"\\\n]|\\.){{1,4000}}))"|'([^'\n]{{1,4000}}+)'|\\?["']?({_BARE}))"""
_SPACE = rf"(?:[ \t]*+\\?\n(?!{ROW_START})[> \t]*+|[ \t]++)"
_ASSIGNED = rf"""(?:=|["']?:[ \t]++|["']:|[ \t]=[ \t]){_VALUE}"""
# The next argument, in a command line, qstat's comma list, a JSON array or Grid Engine's XML.
_NEXT_ARGUMENT = (
    rf"""(?:{_SPACE}|,|["'],\s*+|</st_name>(?>(?:\s*+</?element>)*)\s*+<st_name>)(?!["']?--?[a-z]){_VALUE}"""
)

_NAMES = ("password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "apikey", "accesskey")
_LAST_WORDS = ("key", "pass", "pwd", "auth")  # only as an option or at the end of a longer name
_NAMED = {
    word: rf"{word}{before}(?:{_ASSIGNED}|(?P<option>{_NEXT_ARGUMENT}))"
    for word, before in [*((name, "") for name in _NAMES), *((word, rf"(?<=[-_.?&]{word})") for word in _LAST_WORDS)]
}
_OPTION_BEFORE = re.compile(r"""(?:^|[\s"',>])--?+(?!no-|ask-|use-)[\w.-]*$""")

_CLOSING_MARK = r"""(?:["'`]|&quot;|\*\*|<br ?/?>){1,3}$"""  # round the whole line, so no part of its last value
_LIST_VALUE = re.compile(rf"(?:^|[,\s?;])\w++=((?>(?:(?!{_CLOSING_MARK})[^,]|,(?!\s*+\w++=))+))")
_JSON_VALUE = re.compile(r'"(?>(?:[^"\\]|\\.)*)"\s*+:\s*+"((?>(?:[^"\\]|\\.)*))"')
_CELL_VALUE = re.compile(r"[|?] ++\w++=([^\n]*[^\s|?])")  # in HyperQueue's tables; "?" stands for a drawn border
# The record's next field, also behind a chat's prefix or a bullet, and with its spaces encoded.
_NEXT_FIELD = r"[\w. ]{1,40}+(?:=[ ]|:\s)|[^\n]{0,120}?(?:_[a-z]++:[ \t?&=]|[a-z]:  |\w[ ?]=[ ?])"
_INDENTED_REST = rf"[^\n]*+(?>(?:\n(?>(?:> ?)*)(?![ \t]*+(?:{_NEXT_FIELD}|\n|```|$))[^\n]++)*)"
_LISTS = [(re.compile(rf"{key}({_INDENTED_REST})"), _LIST_VALUE) for key in ("env_list:", "variable_list[ ?]=")]
# An environment, and the pattern of the values in it.
_ENVIRONMENTS = [
    (re.compile(r'"env"\s*+:\s*+\{((?>(?:[^{}"]|"(?>(?:[^"\\\n]|\\.)*)")*))'), _JSON_VALUE),
    (re.compile(r"environment(?<=[|?] environment) ++([|?][^\n]*+(?>(?:\n[>\s]*+[|?] ++[|?][^\n]*+)*))"), _CELL_VALUE),
]
_QSUB = re.compile(r"qsub ([^\n]*+)")
_PASSED_VARIABLES = re.compile(rf"(?<!\S)-v {_VALUE}")

_SHAPED = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s/:@]{0,200}+:([^\s/]{1,500})@",
        r"://([\w-]{20,500}+)@",
        rf"bearer{_SPACE}([\w.~+/=-]{{8,}}+)",
        r"authorization: ?(?:basic|token) ([\w+/=-]++)",
        rf"sshpass -p ?{_VALUE}",
        rf"mysql\w{{0,8}}+ [^\n]{{0,300}}?(?<= )-p(?! |\d++\b){_VALUE}",
        rf"""curl [^\n]{{0,300}}?(?<= )(?:-u|--user) ["']?[^\s:]{{1,200}}+:({_BARE})""",
        r"private key-----([\w+/=\s>]++)",
        r"<va_value>([^<]++)",
        rf"""--env[ =]["']?\w++={_VALUE}""",
        r"eyj([\w-]{10,4000}+\.[\w-]{10,}+\.[\w-]++)",
        *(rf"{start}(?<!\w{start})([\w-]{{30,}}+)" for start in ("ghp_", "gho_", "github_pat_", "hf_", "sk-", "xoxb-")),
        r"glpat-([\w-]{20,}+)",
    )
]


def secret_spans(text: str, closed_up: bool = False) -> Iterator[tuple[int, int]]:
    """`closed_up` text has lost line breaks, by which a list's end is told."""
    lower = text.encode("ascii", "replace").lower().decode()  # str.lower can change the length
    for word in filter(lower.__contains__, _NAMED):  # compiling them all would slow every start
        for found in re.finditer(_NAMED[word], lower):
            if not found["option"] or _OPTION_BEFORE.search(lower[max(found.start() - 80, 0) : found.start()]):
                yield _value(found)
    for pattern in _SHAPED:
        yield from map(_value, pattern.finditer(lower))
    for environment, value in _ENVIRONMENTS if closed_up else _LISTS + _ENVIRONMENTS:
        for found in environment.finditer(lower):
            yield from map(_value, value.finditer(lower, *found.span(1)))
    for found in _QSUB.finditer(lower):
        for option in _PASSED_VARIABLES.finditer(text, *found.span(1)):  # -V is another option
            start, end = _value(option)
            yield from ((start + pair.start(1), start + pair.end(1)) for pair in _LIST_VALUE.finditer(text[start:end]))


def _value(found: re.Match[str]) -> tuple[int, int]:
    """The place of the last group that matched."""
    return next(span for span in reversed(found.regs) if span[0] >= 0)
