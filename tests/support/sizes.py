"""How much of a wide test `make test` runs. `make test-all` runs all of it."""

import pytest
from hypothesis import settings

#: The examples of a property test in each Hypothesis profile.
ALL_EXAMPLES = 60
QUICK_EXAMPLES = 15


def examples(count, **options):
    """Return settings for a property test of ``count`` examples, or of fewer under the quick profile."""
    share = settings.default.max_examples / ALL_EXAMPLES
    return settings(max_examples=round(count * share), **options)


def slow_except(values, quick):
    """Return the values as parameters of a test, each marked as slow unless it is among ``quick``."""
    values = list(values)
    assert all(value in values for value in quick), "a quick value is not among the test's values"
    return [value if value in quick else pytest.param(value, marks=pytest.mark.slow) for value in values]
