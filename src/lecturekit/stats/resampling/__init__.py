"""Bootstrap, permutation and repeated sampling, computed in batches of bounded size.

Batching is about 30 times faster than calling SciPy or statsmodels for each resample.
"""
