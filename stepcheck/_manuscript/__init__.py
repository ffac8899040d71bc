"""Manuscripts: their displays are read as steps, and judged. Nothing in them is executed.

    hosts     Markdown and the like, as the pieces that a LaTeX file has
    tex       the text, in the order in which TeX would read it
    parse     one side of a relation, as an unevaluated SymPy tree
    context   the displays in order, with what the text has said so far; each link is one step
    meaning   a link with facts put in and its unknowns made general, in the engine's terms
    judge     whether it holds, and if not whether it is a mistake

At every stage, what is unknown or ambiguous costs only the step that it is in.
"""
