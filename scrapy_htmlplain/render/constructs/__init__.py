"""Recognises what a page's tags alone don't say: formulas, code, panels and callouts.

`parser/conventions.py` has the names that generators give these, and `recognition` hands each
element that bears one to its reader. A reader only adds to the `Findings`, which all outputs obey.
"""
