import pytest

from jobexplain.schedulers.slurm.placement.features import matches


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a&b", True),
        ("a,c", False),
        ("c|b", True),
        ("a|b&c", False),  # from left to right
        ("a|(b&c)", True),
        ("[c*1&b*2]", True),
        ("[c*1&d*2]", False),
        ("(a&b", None),
    ],
)
def test_an_expression_is_judged_as_slurm_judges_it(expression, expected):
    assert matches(expression, frozenset("ab")) is expected
