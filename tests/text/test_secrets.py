import json
import textwrap

import pytest

from jobexplain.text.secrets import MASK, mask

SECRET = "Zq7xW9kJ4vB2"


@pytest.mark.parametrize(
    "line",
    [
        "app --password {} -n 4",
        "app --db-password={} -n 4",
        "app -Dtrust.storePassword={}",
        "app --api-key {}",
        "app --key={}",
        "app -token {}",
        "jupyter --ServerApp.token={} --port 88",
        "env AWS_SECRET_ACCESS_KEY={} DB=main",
        "HQ_ACCESS_KEY={}",
        "PGPASSWORD={} psql",
        "DB_PASS={}",
        "app --password '{}' -n 4",
        'app --secret="{}"',
        "password: {}",
        "git clone https://kim:{}@example.org/x.git",
        "app redis://:{}@cache:6379",
        "curl -H 'Authorization: Bearer {}'",
        "curl -s -u kim:{} example.org",
        "sshpass -p {} ssh n1",
        "mysql -u kim -p{} runs",
        "job_args:                   -n,4,--token,{}",
        "<ST_name>--token</ST_name>\n</element>\n<element>\n<ST_name>{}</ST_name>",
        "<VA_value>{}</VA_value>",
        "env_list:                   CASE,LICENCE={}",
        "submit_cmd   qsub -V -v LICENCE={} run.sh",
        "    Variable_List = LICENCE={}\n    etime = 1",
        '{{"args": ["app", "--token",\n  "{}"], "n": 4}}',
        '{{"env": {{"LICENCE": "{}"}}, "cwd": "/x"}}',
        "7|token={}|RUNNING|n1",
    ],
)
def test_only_the_secret_is_masked(line):
    assert mask(line.format(SECRET)) == line.format(MASK)
    assert mask(line.format(MASK)) == line.format(MASK)


@pytest.mark.parametrize(
    "line",
    [
        "app --max-tokens 100 --tokenizer bpe --token-file /x/t --key-file k.pem",
        "psql --no-password runs",
        "app --password --verbose",
        "Licenses=tokens:5 Comment=Key=Value PWD=/home/kim bypass=1",
        "The token was wrong, and my password too.",
        "http://n1:8888/tree ssh://kim@login",
        "mysqld --port 3306 -p 3307",
        "app --password\nkim  4242  0.0  0.1 S solver",
    ],
)
def test_a_near_miss_is_left_alone(line):
    assert mask(line) == line


COMMAND = (
    f"kim  4242  0.0  0.1 S /opt/apps/bin/solver --input /scratch/kim/case.dat --password={SECRET} --token {SECRET} -v"
)


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize("wrap", [textwrap.wrap, lambda text, n: [text[i : i + n] for i in range(0, len(text), n)]])
def test_no_piece_of_a_secret_survives_wrapping_at_any_width(wrap, quote):
    pieces = [SECRET[start : start + 3] for start in range(len(SECRET) - 2)]
    for width in range(50, len(COMMAND)):
        wrapped = "\n".join(quote + line for line in wrap(COMMAND, width))
        masked = mask(wrapped)
        assert not [piece for piece in pieces if piece in masked], wrapped
        assert masked.count("\n") == wrapped.count("\n")


def test_the_row_after_a_secret_is_not_taken_for_its_rest():
    rows = f"{COMMAND.removesuffix(' -v')}\nlee  4243  0.0  0.1 S top"
    assert mask(rows).endswith(f"{MASK}\nlee  4243  0.0  0.1 S top")


def test_a_wrapped_environment_is_masked_up_to_the_next_field():
    text = f"    Variable_List = A={SECRET[:5]}\n\t{SECRET[5:]},B=two\n    comment = Not Running"
    assert mask(text) == f"    Variable_List = A={MASK}\n\t{MASK},B={MASK}\n    comment = Not Running"


def test_json_stays_json():
    document = {"args": ["sh", "-c", f'app --password="{SECRET}" --token {SECRET}'], "env": {"A": f'"{SECRET}"'}}
    masked = mask(json.dumps(document, indent=1))
    assert SECRET not in masked
    assert json.loads(masked)["env"] == {"A": MASK}


@pytest.mark.parametrize("bar", "|│")
def test_a_task_environment_is_masked_in_hyperqueue_tables_and_options(bar):
    table = "| Environment | SITE=north pole |\n|             | MODE=a|b |\n| Priority    | A=3 |\n"
    masked = "| Environment | SITE=[masked] |\n|             | MODE=[masked] |\n| Priority    | A=3 |\n"
    assert mask(table.replace("| ", f"{bar} ")) == masked.replace("| ", f"{bar} ")
    assert mask("hq submit --env SITE=north ./run") == "hq submit --env SITE=[masked] ./run"


@pytest.mark.parametrize("line", ["- {}", '"{}"', "[08:00] <kim> {}", "\x1b[32m{}"])
def test_an_environment_ends_at_the_next_field_whatever_stands_before_each_line(line):
    record = "\n".join(map(line.format, ["env_list:" + " " * 40 + "A={}", "script_file:   run.sh", "binding:   NONE"]))
    assert mask(record.format(SECRET)) == record.format(MASK)


def test_a_sentence_after_a_full_line_is_not_taken_for_the_rest_of_its_secret():
    text = f"{COMMAND.removesuffix(' -v')}\nand that is all that it shows"
    assert mask(text).endswith(f"{MASK}\nand that is all that it shows")
