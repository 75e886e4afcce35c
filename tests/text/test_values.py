import math
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobexplain.model.errors import TooLarge
from jobexplain.text.dates import parse_time
from jobexplain.text.nodesets import expand, fold
from jobexplain.text.phrases import say_count, say_duration, say_list, say_size
from jobexplain.text.values import parse_duration, parse_size
from tests.support import pasted


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1-02:03:04", 93784),
        ("2-12", 216000),
        ("2:03:04", 7384),
        ("797:42", 47862),
        ("3:04,50", 184.5),
        ("2h 30m", 9000),
        ("UNLIMITED", math.inf),
        ("N/A", None),
        ("", None),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(("text", "size"), [("4000M", 4000 << 20), ("1,5g", 3 << 29), ("2 GB", 2 << 30), ("x", None)])
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    "text",
    [
        "2019-03-13T15:40:38.120",
        "03/13/2019 15:40:38",
        "13.03.2019 15:40:38",
        "Wed Mar 13 15:40:38 2019",
        "Wed Mar 13 03:40:38 PM CET 2019",
        "Mi 13. Mär 15:40:38 CET 2019",
        "mer. 13 mars 2019 15:40:38",
    ],
)
def test_dates_in_usual_locales(text):
    assert parse_time(text) == datetime(2019, 3, 13, 15, 40, 38)


@pytest.mark.parametrize("text", ["Unknown", "2019-13-45T15:40:38", "Sat Dec 26 07:14:38 13429"])
def test_what_is_no_date_gives_none(text):
    assert parse_time(text) is None


def test_a_node_set_keeps_its_order_and_folds_back():
    assert expand("n[09-10],gpu1,n09") == ("n09", "n10", "gpu1")
    assert fold(["n10", "n09"]) == "n[09-10]"


@pytest.mark.parametrize("text", ["(null)", "None", "n[1-", "n1;reboot", "@group", "n[5-1]", "n[1-2]9999999999"])
def test_what_is_no_node_set_names_no_node(text):
    assert expand(text) == ()


@pytest.mark.parametrize("text", ["n[1-999999999]", "r[1-1000]n[1-1000]"])
def test_a_huge_node_set_is_refused(text):
    with pytest.raises(TooLarge, match="100,000 nodes"):
        expand(text)


def test_phrases():
    assert [say_duration(seconds) for seconds in (0.5, 1520, 13500, 86460)] == [
        "0.5 s",
        "25 min 20 s",
        "3 h 45 min",
        "1 d",
    ]
    assert (say_size(4000 << 20), say_count(1, "CPU"), say_count(1000, "CPU")) == ("3.91 GiB", "1 CPU", "1,000 CPUs")
    assert (say_list("abc"), say_list("abcdefg", most=2)) == ("a, b and c", "a, b and 5 more")


def test_many_large_node_sets_are_refused_unless_they_are_one_set_or_arrays():
    with pytest.raises(TooLarge, match="nodes in all"):
        pasted("\n".join(f"rack{rack}n[1-300]c[1-300]" for rack in range(40)))
    assert pasted("main up infinite idle n[1-90000]\n" * 40, "\n".join(f"{job}_[1-90000]" for job in range(40)))


@given(st.sets(st.from_regex(r"[a-c]{1,2}(?:0?[0-9]{1,2}[a-b.-]?){0,3}", fullmatch=True), min_size=1))
def test_folded_names_expand_to_the_same_names(names):
    assert sorted(expand(fold(names))) == sorted(names)


def test_names_with_several_numbers_fold_along_the_one_that_varies_most():
    assert fold(["n1-ib0", "n2-ib0", "n3-ib0", "n1-ib1"]) == "n[1-3]-ib0,n1-ib1"
