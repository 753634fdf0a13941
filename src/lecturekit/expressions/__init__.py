"""Formulas, filters and derived columns, parsed and evaluated without `eval`."""
