"""What `expect` takes for the same value, and which values claim too much."""

import collections
import enum
from unittest.mock import ANY

import pytest

from pytest_agentlab import expect
from pytest_agentlab.grading.equality import equals_anything, same


def liar(base, *content):
    def equal(self, other):
        return isinstance(other, base)

    return type("Liar", (base,), {"__eq__": equal})(*content)


def test_approx_is_a_tolerance_and_no_way_in():
    expect({"delay": 0.1 + 0.2}, {"delay": pytest.approx(0.3)})
    expect([0.1 + 0.2, 1], pytest.approx([0.3, 1.0]))
    for got in (0.31, None, "0.3", [0.3], ANY, liar(float)):
        assert not same(got, pytest.approx(0.3))


@pytest.mark.slow
def test_arrays_and_tables_are_compared_by_content():
    import numpy as np
    import pandas as pd

    expect([np.float64(2), np.int32(2), np.True_, {np.str_("a"): 1}], [2.0, 2, True, {"a": 1}])
    expect(np.array([1, 2], "int32"), np.array([1, 2], "int64"))
    expect(np.array([0.1 + 0.2]), pytest.approx(np.array([0.3])))
    table = pd.DataFrame({"a": [1.0, None], "b": ["x", None]})
    expect(table.copy(), table)
    expect(table["a"].copy(), table["a"])
    others = [table[["b", "a"]], table.fillna({"a": 0}), table.set_axis([5, 6]), table["a"], None]
    assert not any(same(other, table) for other in others)
    assert not same(np.int64(1), True)
    assert not same(np.array([[1, 2]]), np.array([1, 2]))
    assert not same(np.array([1, 2]), [1, 2])


def test_values_whose_equality_is_no_truth_value_are_the_checks_fault():
    class Tensor:
        __hash__ = None

        def __eq__(self, other):
            return self

        def __bool__(self):
            raise ValueError("ambiguous")

    with pytest.raises(RuntimeError, match="cannot compare two Tensor"):
        expect(Tensor(), Tensor())


@pytest.mark.parametrize("base", [tuple, list, dict, set, frozenset, str, bytes, int, float])
def test_a_value_equal_to_all_of_its_type_is_caught(base):
    assert equals_anything(liar(base))
    assert equals_anything([liar(base)])
    assert not equals_anything(type("Honest", (base,), {})())


def test_honest_subclasses_are_not():
    values = [collections.Counter(), collections.OrderedDict(a=1), enum.StrEnum("Kind", "A").A]
    assert not any(map(equals_anything, values))
