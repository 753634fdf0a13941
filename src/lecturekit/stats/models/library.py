"""The parts of statsmodels that fit and summarise a model, loaded in half the usual time.

Import this module lazily. statsmodels and SciPy import formula parsers, optimisers and image
filters that a fit never calls, so their own imports are made lazy while this module loads.
"""

import sys

_mode, _filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
sys.set_lazy_imports_filter(lambda importer, *_: f"{importer}".startswith(("statsmodels", "scipy")))
sys.set_lazy_imports("all")
try:
    # `summary()` needs it in any case, and it is cheaper to load here.
    import scipy.stats  # noqa: F401
    from statsmodels.base.covtype import descriptions
    from statsmodels.discrete import discrete_model
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM, GLMResults
    from statsmodels.regression.linear_model import OLS, OLSResults
finally:
    sys.set_lazy_imports(_mode)
    sys.set_lazy_imports_filter(_filter)

__all__ = ["GLM", "OLS", "GLMResults", "OLSResults", "descriptions", "discrete_model", "families"]
