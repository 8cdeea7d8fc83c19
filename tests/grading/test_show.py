"""How a value appears in a message."""

import pytest

from pytest_agentlab import described, show


def test_an_error_is_shown_without_the_case_that_it_was_raised_in():
    with pytest.raises(ValueError, match="no") as caught, described("the second case"):
        raise ValueError("no")
    assert show(caught.value) == "ValueError('no')"
