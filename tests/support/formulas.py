"""Formulas to try: one for every allowed command, and seeded random ones."""

import random

from gcn_core.text import maths_commands
from gcn_core.text.user_formulas import FormulaError, checked_formula

_COMMANDS = r"""
    \\ \ \frac \sqrt \sqrt[ ] \hat \mathbb \mathrm \sum \limits \max \alpha \, \! \big \{ \$ \binom \vec
    \left( \right) \left. \right\| \text{ \operatorname{ \underbrace \overset \input \overline \quad
    \begin{bmatrix} \end{bmatrix} \begin{aligned} \end{aligned}
"""
#: The pieces that random formulas are made of.
TOKENS = [*"{{}}^_'&$%#~ x1.([|*-é节ℝ≤⁻☀", *_COMMANDS.split()]


def every_command():
    """Return formulas that together use every allowed command, delimiter and environment."""
    formulas = [f"a {symbol} b" for symbol in sorted(maths_commands.SYMBOLS)]
    formulas += [name + "{A}" * count for name, count in sorted(maths_commands.ARGUMENT_COUNTS.items())]
    formulas += [rf"\left{sign} \frac ab \right{sign}" for sign in sorted(maths_commands.DELIMITERS)]
    formulas += [rf"{size}( a {size}\}}" for size in sorted(maths_commands.SIZES)]
    formulas += [rf"{name}\limits_i^n x" for name in sorted(maths_commands.OPERATORS_WITH_LIMITS)]
    formulas += [rf"\begin{{{name}}} a & b \\ c & \end{{{name}}}" for name in maths_commands.ENVIRONMENTS]
    formulas += [r"\binom{n}{2}^2", r"\begin{pmatrix} a \end{pmatrix}^\top", r"\sum\limits", r"\big."]
    return formulas + [rf"a {spelling} {{b}} {{c}}" for spelling in maths_commands.SYNONYMS]


def random_formulas(count, seed):
    """Return so many different strings of `TOKENS` that pass the check."""
    generator = random.Random(seed)
    formulas = {}
    while len(formulas) < count:
        typed = " ".join(generator.choices(TOKENS, k=generator.randint(2, 8)))
        try:
            formulas[checked_formula(typed)] = typed
        except FormulaError:
            continue
    return list(formulas.values())
