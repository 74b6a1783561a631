"""Unicode signs as LaTeX commands."""

import html
import re

import pytest
from latex2mathml.converter import convert

from gcn_core.text.latex import signs_to_commands


@pytest.mark.parametrize("sign", "αβγδζηθικλμνξπρςστυφχψωΓΔΘΛΠΣΦΩ±×≈≠≤≥∂∑∞∈∇⊙→←↔⇒")
def test_a_sign_becomes_the_command_that_sets_it(sign):
    """Another library's table of commands leads back to the same character."""
    mathml = convert(signs_to_commands(sign).strip("$"))
    assert html.unescape(re.sub("<[^>]*>", "", mathml)) == sign
