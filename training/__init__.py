"""Fits the main-content model to WCXB. `python -m training --help` says how."""
