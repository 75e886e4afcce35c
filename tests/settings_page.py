"""Makes the tables of docs/settings.md from the declarations: `python -m tests.settings_page`."""

import re

import msgspec

from jobexplain.config import Config, variable_of
from jobexplain.model.thresholds import Thresholds
from jobexplain.remote.clusters import Cluster
from jobexplain.text import limits
from tests.support import ROOT

PAGE = ROOT / "docs" / "settings.md"


def table(heading, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *rows))


def fields_of(struct, spell):
    described = msgspec.json.schema(struct)["$defs"][struct.__name__]["properties"]
    rows = [
        (f"`{spell(name)}`", default_of(field), field["description"])
        for name, field in described.items()
        if name != "name"
    ]
    return table(("Name", "Default", "Meaning"), rows)


def default_of(field):
    if "default" not in field:
        return "required"
    value = field["default"]
    return "" if value in (None, "") else f"`{str(value).lower() if isinstance(value, bool) else value}`"


def current_page():
    most = {
        "Bytes in a report": limits.MOST_BYTES,
        "Files in a report": limits.MOST_FILES,
        "Lines in a report": limits.MOST_LINES,
        "Characters in a line": limits.LONGEST_LINE,
        "Nodes in a node set": limits.LARGEST_NODE_SET,
        "Nodes in all of a report's node sets": limits.MOST_NODES,
    }
    tables = {
        "service": fields_of(Config, variable_of),
        "thresholds": fields_of(Thresholds, variable_of),
        "clusters": fields_of(Cluster, str),
        "limits": table(("What", "At most"), [(what, f"{number:,}") for what, number in most.items()]),
    }
    return re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{tables[found[1]]}\n<!-- end -->",
        PAGE.read_text(),
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    PAGE.write_text(current_page())
