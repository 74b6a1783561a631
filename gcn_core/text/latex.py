"""Convert text for a LaTeX document.

pdfLaTeX can typeset Latin letters and mathematical signs. Any other script needs XeLaTeX.
"""

import re
import unicodedata

from gcn_core.text.notation import escape_latex

#: Each of these signs is written as the command of this name, in maths mode.
_MATHS_COMMANDS = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta", "η": "eta",
    "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "ο": "mathit o",
    "π": "pi", "ρ": "rho", "ς": "varsigma", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "varphi",
    "χ": "chi", "ψ": "psi", "ω": "omega",
    "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi",
    "Ω": "Omega", "Ξ": "Xi", "Ψ": "Psi", "ϵ": "epsilon", "ϕ": "phi", "ℓ": "ell",
    "∀": "forall", "∃": "exists", "∅": "emptyset", "∉": "notin", "⊂": "subset", "⊆": "subseteq", "∪": "cup",
    "∩": "cap", "∝": "propto", "∼": "sim", "≡": "equiv", "⊕": "oplus", "⊗": "otimes", "∘": "circ",
    "∏": "prod", "∫": "int", "⊤": "top", "⊥": "perp", "⟨": "langle", "⟩": "rangle", "↦": "mapsto",
    "⇔": "Leftrightarrow", "≪": "ll", "≫": "gg", "⋅": "cdot",
    "±": "pm", "×": "times", "·": "cdot", "≈": "approx", "≠": "neq", "≤": "leq", "≥": "geq",
    "√": "surd", "∂": "partial", "∑": "sum", "∞": "infty", "∈": "in", "∇": "nabla", "⊙": "odot", "‖": "|",
    "→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "⇒": "Rightarrow", "★": "star",
}  # fmt: skip
_OTHER_SIGNS = {
    "−": "$-$",
    "′": "$'$",
    "ᵀ": r"$^\top$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "Ĥ": r"\^{H}",
    "\N{THIN SPACE}": r"\,",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
}
_SIGN_TABLE = str.maketrans({sign: rf"$\{name}$" for sign, name in _MATHS_COMMANDS.items()} | _OTHER_SIGNS)

_NO_BREAK_SPACE = "\xa0"
#: LaTeX would print these characters differently from how they were typed.
_VERBATIM_TABLE = str.maketrans(
    {"`": r"\textasciigrave{}", '"': r"\textquotedbl{}", "]": "{]}", _NO_BREAK_SPACE: "~"}
)
#: Matches the first of two characters that LaTeX would join into one sign, as it turns -- into a dash.
_LIGATURE_START = re.compile(r"([-',])(?=\1)")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵏⁱᵃᵇˡ"
#: The pattern of a run of raised characters, or of lowered ones.
SUPERSCRIPT_OR_SUBSCRIPT = f"[{_SUPERSCRIPTS}]+|[₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ]+"
_ACCENTED_LETTER = re.compile("(?P<letter>[A-Za-z])(?P<accent>[\u0302-\u0304])")
#: These are maths accents, because XeLaTeX puts a text accent inside a capital that has no accented form.
_ACCENT_COMMANDS = {"\u0303": "tilde", "\u0302": "hat", "\u0304": "bar"}

#: Matches a run of characters that the T1 font encoding lacks.
OUTSIDE_T1 = re.compile("(?:[^\t-\u017e‘’“”„‚‹›•€]|[ĦħĸĿŀŉŦŧ])+")
#: Matches a run that one font is chosen for: Chinese and its neighbours, or letters of another script.
#: Any other character is a sign, and stands alone.
_FONT_RUN = re.compile(
    r"(?P<han>[\u2e80-\U0003134f]+)|(?P<foreign>(?:(?![\u2e80-\U0003134f])[\w\u0300-\u036f])+)|(?P<anysign>.)"
)
#: Matches the letters that Unicode has in a mathematical alphabet, such as ℝ and 𝒩.
_STYLED_LETTER = re.compile("[ℂℍℕℙℚℝℤℬℰℱℋℐℒℳℛ\U0001d400-\U0001d6a3]")
#: The command of each alphabet, by a word in its letters' names. The first two have only capitals.
_ALPHABET_COMMANDS = {
    "DOUBLE-STRUCK CAPITAL": "mathbb",
    "SCRIPT CAPITAL": "mathcal",
    "BOLD": "mathbf",
    "": "mathit",
}


def signs_to_commands(source: str) -> str:
    r"""Replace the Unicode signs, accents, superscripts and subscripts in LaTeX source with commands.

    >>> print(signs_to_commands("D̃⁻¹ ≈ λ"))
    $\tilde{\mathrm{D}}$$^{-1}$ $\approx$ $\lambda$
    """
    source = unicodedata.normalize("NFC", source)
    source = _ACCENTED_LETTER.sub(_accent_to_maths, source)
    source = re.sub(SUPERSCRIPT_OR_SUBSCRIPT, _script_to_maths, source)
    return source.translate(_SIGN_TABLE)


def _accent_to_maths(match: re.Match[str]) -> str:
    command = _ACCENT_COMMANDS[match["accent"]]
    letter = match["letter"]
    return rf"$\{command}{{\mathrm{{{letter}}}}}$"


def _script_to_maths(match: re.Match[str]) -> str:
    operator = "^" if match[0][0] in _SUPERSCRIPTS else "_"
    plain = unicodedata.normalize("NFKC", match[0]).replace("−", "-")
    return f"${operator}{{{plain}}}$"


def latex_for_document(source: str) -> str:
    r"""Prepare LaTeX source for a document that includes ``templates/preamble.tex.jinja``.

    Signs become commands. What is left is wrapped in a command that chooses a font.

    >>> print(latex_for_document("在ℝ中☀да"))
    \han{在}$\mathbb{R}$\han{中}\anysign{☀}\foreign{да}
    """
    source = _STYLED_LETTER.sub(_styled_letter_to_maths, signs_to_commands(source))
    return OUTSIDE_T1.sub(lambda outside: _FONT_RUN.sub(_wrap_in_font_command, outside[0]), source)


def _styled_letter_to_maths(match: re.Match[str]) -> str:
    name = unicodedata.name(match[0], "")
    command = next(command for words, command in _ALPHABET_COMMANDS.items() if words in name)
    letter = unicodedata.normalize("NFKC", match[0])
    return rf"$\{command}{{{letter}}}$"


def _wrap_in_font_command(match: re.Match[str]) -> str:
    return rf"\{match.lastgroup}{{{match[0]}}}"


def sign_as_maths(sign: str) -> str:
    r"""Return what a Unicode sign is written as inside a formula, or an empty string if LaTeX lacks it.

    >>> print(sign_as_maths("≤"), sign_as_maths("Â"), sign_as_maths("ℝ"), sign_as_maths("⁻¹"))
    \leq \hat{A} \mathbb{R} ^{-1}
    """
    if sign.isascii():
        return ""
    accented = _ACCENTED_LETTER.fullmatch(unicodedata.normalize("NFD", sign))
    if accented:
        return rf"\{_ACCENT_COMMANDS[accented['accent']]}{{{accented['letter']}}}"
    in_dollars = re.fullmatch(r"\$([ -#%-~]+)\$", latex_for_document(sign))
    return in_dollars[1] if in_dollars else ""


def prose_to_latex(text: str) -> str:
    r"""Convert any text to LaTeX that prints it as it was typed, with its lines and paragraphs.

    >>> print(prose_to_latex("50% of a--b\n<2>"))
    50\% of a-{}-b\newline{}\textless{}2\textgreater{}
    """
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        lines = [line_to_latex(line) for line in paragraph.splitlines()]
        paragraphs.append(r"\newline{}".join(lines))
    return r"\par\medskip ".join(paragraphs)


def line_to_latex(line: str) -> str:
    """Convert text without line breaks to LaTeX, and keep any space at its ends."""
    printable = "".join(map(_blank_if_unprintable, line))
    escaped = escape_latex(printable).translate(_VERBATIM_TABLE)
    without_ligatures = _LIGATURE_START.sub(r"\1{}", escaped)
    return latex_for_document(without_ligatures)


def _blank_if_unprintable(character: str) -> str:
    if character.isprintable() or character == _NO_BREAK_SPACE:
        return character
    return " "
