"""Prints expressions and formulas as the Python and the R that give the same values."""
