"""TeX's names for the characters of MathML. A character that has none here stays as it is."""

# ruff: noqa: RUF001 (these are the very characters)

from typing import Final


def _commands(pairs: str) -> dict[str, str]:
    return {pair[0]: "\\" + pair[1:] for pair in pairs.split()}


SYMBOLS: Final = _commands("""
    αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda
    μmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega
    ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
    ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ∙bullet ⊕oplus ⊗otimes ⊙odot ∧wedge ∨vee ¬neg ∩cap ∪cup
    ∖setminus ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ≺prec ≻succ ∈in
    ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp ∥parallel ∣mid ⊢vdash ⊨models ⊤top
    →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ↑uparrow
    ↓downarrow ⟶longrightarrow ⟹implies ⟺iff ⇌rightleftharpoons
    ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⨁bigoplus ⨂bigotimes
    ∞infty ∂partial ∇nabla ∀forall ∃exists ∅emptyset ℏhbar ℓell ℵaleph ℜRe ℑIm ∠angle †dagger
    …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖| √surd
    ℂmathbb{C} ℕmathbb{N} ℚmathbb{Q} ℝmathbb{R} ℤmathbb{Z}
    {{ }} $$ %% ## && __ \\backslash ^hat{} ~sim
""") | {"−": "-", "∗": "*", "′": "'", "″": "''", "ⅆ": "d", "ⅇ": "e", "ⅈ": "i", "\xa0": "~"}
INVISIBLE_OPERATORS: Final = "\u2061\u2062\u2063\u2064\u200b"
IN_TEXT: Final = _commands(r"{{ }} $$ %% ## && __ \textbackslash{} ^^{} ~~{}")

OVER: Final = _commands("""
    ^hat ˆhat \u0302hat ~tilde ˜tilde \u0303tilde ¯overline ‾overline ―overline \u0304bar →vec
    \u20d7vec ˙dot .dot ¨ddot ˇcheck ˘breve ⏞overbrace
""")
UNDER: Final = _commands("_underline ¯underline ‾underline ―underline \u0332underline ⏟underbrace")
FUNCTIONS: Final = frozenset(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh""".split()  # noqa: SIM905
)
# What stands under and over these is written as their subscript and superscript.
TAKE_LIMITS: Final = FUNCTIONS | frozenset("∑∏∐∫∬∭∮⋃⋂⨁⨂")
VARIANTS: Final = {
    "bold": "\\mathbf",
    "bold-italic": "\\boldsymbol",
    "double-struck": "\\mathbb",
    "fraktur": "\\mathfrak",
    "monospace": "\\mathtt",
    "sans-serif": "\\mathsf",
    "script": "\\mathcal",
}
