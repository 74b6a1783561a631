"""The LaTeX commands that a formula in a scene's text may use. No other command leaves `user_formulas.py`.

Each needs only amsmath and amssymb, and ziamath can draw it.
"""

_GREEK = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
"""
_OPERATIONS = """
    pm mp times div cdot ast star circ bullet odot oplus otimes ominus oslash cup cap uplus sqcup setminus
    wedge vee land lor neg lnot dagger
"""
_RELATIONS = """
    leq le geq ge neq ne ll gg approx sim simeq cong equiv propto triangleq lesssim gtrsim prec succ preceq
    succeq in notin ni subset subseteq subsetneq supset supseteq perp parallel mid nmid colon
    to gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow
    longleftarrow Longrightarrow Longleftrightarrow implies iff nearrow searrow uparrow downarrow
"""
_OTHER_SYMBOLS = """
    infty partial nabla forall exists emptyset varnothing top bot intercal ell prime angle triangle square
    surd dots ldots cdots vdots ddots quad qquad
"""
_FUNCTIONS = "sin cos tan sinh cosh tanh arcsin arccos arctan exp log ln arg deg dim ker"
_FENCES = "langle rangle lceil rceil lfloor rfloor lvert rvert lVert rVert vert Vert"
_OPERATORS_WITH_LIMITS = """
    sum prod int iint oint bigcup bigcap bigoplus bigotimes bigodot lim max min sup inf det Pr
"""
_ACCENTS = "hat widehat tilde widetilde bar overline underline vec dot ddot underbrace overbrace"
_FONTS = "mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol"
_SIZES = "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr"


def _commands(*groups: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for group in groups for name in group.split())


#: What may follow ``\left``, ``\right`` and the `SIZES`.
DELIMITERS = _commands(_FENCES, "{ } |") | set("()[]|.")
#: The commands that set the size of a delimiter.
SIZES = _commands(_SIZES)
#: The commands that ``\limits`` may follow.
OPERATORS_WITH_LIMITS = _commands(_OPERATORS_WITH_LIMITS)
#: The commands without arguments.
SYMBOLS = (
    _commands(_GREEK, _OPERATIONS, _RELATIONS, _OTHER_SYMBOLS, _FUNCTIONS, _FENCES, "{ } | , : ; ! % # & _")
    | OPERATORS_WITH_LIMITS
    | {"\\ "}
)
#: The commands that take formulas as arguments, with the number of those.
ARGUMENT_COUNTS = dict.fromkeys(_commands(_ACCENTS, _FONTS, "sqrt"), 1) | dict.fromkeys(
    _commands("frac dfrac tfrac binom overset underset"), 2
)
#: The commands whose argument is words.
TEXT_COMMANDS = _commands("text operatorname")
#: Other spellings of allowed commands.
SYNONYMS = {
    r"\bm": r"\boldsymbol",
    r"\textrm": r"\text",
    r"\textbf": r"\mathbf",
    r"\textit": r"\mathit",
    r"\stackrel": r"\overset",
    r"\lbrace": r"\{",
    r"\rbrace": r"\}",
    r"\lt": "<",
    r"\gt": ">",
    "~": "\\ ",
}
#: The environments, each with the most columns that TeX allows it.
ENVIRONMENTS = {"matrix": 10, "pmatrix": 10, "bmatrix": 10, "vmatrix": 10, "cases": 2, "aligned": 2}
