"""Each family's density or mass function, mean and variance, as formulas."""

from lecturekit.results import tex
from lecturekit.results.numbers import Number
from lecturekit.results.step import Equation
from lecturekit.stats.distributions.families import Distribution, format_parameter

# The symbols of the parameters in order, then the function, the mean and the variance.
_FORMULAS = {
    "normal": (
        r"\mu \sigma",
        r"\frac{1}{\sigma\sqrt{2\pi}} \exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right)",
        r"\mu",
        r"\sigma^2",
    ),
    "t": (
        r"\nu",
        r"\frac{\Gamma((\nu + 1)/2)}{\sqrt{\nu\pi}\,\Gamma(\nu/2)}"
        r"\left(1 + \frac{x^2}{\nu}\right)^{-(\nu + 1)/2}",
        "",
        r"\frac{\nu}{\nu - 2}",
    ),
    "chi_square": ("k", r"\frac{x^{k/2 - 1} e^{-x/2}}{2^{k/2}\,\Gamma(k/2)}", "k", "2k"),
    "f": (
        "d_1 d_2",
        r"\frac{1}{x\,B(d_1/2, d_2/2)}"
        r"\sqrt{\frac{(d_1 x)^{d_1} d_2^{d_2}}{(d_1 x + d_2)^{d_1 + d_2}}}",
        r"\frac{d_2}{d_2 - 2}",
        "",
    ),
    "uniform": ("a b", r"\frac{1}{b - a}", r"\frac{a + b}{2}", r"\frac{(b - a)^2}{12}"),
    "exponential": (r"\lambda", r"\lambda e^{-\lambda x}", r"1/\lambda", r"1/\lambda^2"),
    "gamma": (
        r"k \lambda",
        r"\frac{\lambda^k x^{k - 1} e^{-\lambda x}}{\Gamma(k)}",
        r"k/\lambda",
        r"k/\lambda^2",
    ),
    "beta": (
        "a b",
        r"\frac{x^{a - 1} (1 - x)^{b - 1}}{B(a, b)}",
        r"\frac{a}{a + b}",
        r"\frac{ab}{(a + b)^2 (a + b + 1)}",
    ),
    "lognormal": (
        r"\mu \sigma",
        r"\frac{1}{x\sigma\sqrt{2\pi}} \exp\left(-\frac{(\log x - \mu)^2}{2\sigma^2}\right)",
        r"e^{\mu + \sigma^2/2}",
        r"(e^{\sigma^2} - 1)\,e^{2\mu + \sigma^2}",
    ),
    "weibull": (
        "k s",
        r"\frac{k}{s} \left(\frac{x}{s}\right)^{k - 1} e^{-(x/s)^k}",
        r"s\,\Gamma(1 + 1/k)",
        "",
    ),
    "pareto": ("k m", r"\frac{k m^k}{x^{k + 1}}", r"\frac{km}{k - 1}", ""),
    "cauchy": ("m s", r"\frac{s}{\pi (s^2 + (x - m)^2)}", "", ""),
    "bernoulli": ("p", "p^x (1 - p)^{1 - x}", "p", "p(1 - p)"),
    "binomial": ("n p", r"\binom{n}{x} p^x (1 - p)^{n - x}", "np", "np(1 - p)"),
    "poisson": (r"\lambda", r"\frac{\lambda^x e^{-\lambda}}{x!}", r"\lambda", r"\lambda"),
    "geometric": ("p", "(1 - p)^{x - 1} p", "1/p", r"\frac{1 - p}{p^2}"),
    "negative_binomial": (
        "r p",
        r"\binom{x + r - 1}{x} p^r (1 - p)^x",
        r"\frac{r(1 - p)}{p}",
        r"\frac{r(1 - p)}{p^2}",
    ),
    "hypergeometric": (
        "N K n",
        r"\binom{K}{x} \binom{N - K}{n - x} / \binom{N}{n}",
        r"\frac{nK}{N}",
        "",
    ),
    "discrete_uniform": (
        "a b",
        r"\frac{1}{b - a + 1}",
        r"\frac{a + b}{2}",
        r"\frac{(b - a + 1)^2 - 1}{12}",
    ),
}
_POSITIVE_FAMILIES = ("chi_square", "f", "exponential", "gamma", "lognormal", "weibull")
_SUPPORTS = dict.fromkeys(_POSITIVE_FAMILIES, "x > 0") | {
    "uniform": r"a \le x \le b",
    "beta": "0 < x < 1",
    "pareto": r"x \ge m",
    "bernoulli": "x = 0, 1",
    "binomial": r"x = 0, 1, \dots, n",
    "poisson": r"x = 0, 1, 2, \dots",
    "negative_binomial": r"x = 0, 1, 2, \dots",
    "geometric": r"x = 1, 2, 3, \dots",
    "discrete_uniform": r"x = a, \dots, b",
}


def build_function_equation(distribution: Distribution) -> Equation:
    """Return the density or mass function of the family of `distribution`."""
    left, function = ("P(X = x)", "mass") if distribution.discrete else ("f(x)", "density")
    support = rf", \qquad {_SUPPORTS[distribution.name]}" if distribution.name in _SUPPORTS else ""
    return Equation(
        f"{left} = {_FORMULAS[distribution.name][1]}{support}",
        f"The probability {function} function of the {distribution.family.display_name} "
        "distribution.",
    )


def build_moments_equation(distribution: Distribution, mean: Number, variance: Number) -> Equation:
    """Return the parameters of `distribution`, and the formulas and values of its moments."""
    symbols, _, *formulas = _FORMULAS[distribution.name]
    values = distribution.parameters.values()
    assignments = [
        f"{symbol} = {tex.format_digits(format_parameter(value))}"
        for symbol, value in zip(symbols.split(), values, strict=True)
    ]
    sides = [
        " = ".join(filter(None, [name, formula, tex.format_digits(value)]))
        for name, formula, value in zip(
            ("E[X]", r"\operatorname{Var}(X)"), formulas, (mean, variance), strict=True
        )
    ]
    return Equation(
        r",\ ".join(assignments) + r": \qquad " + r", \quad ".join(sides),
        f"For the {distribution.description}, the expected value is {mean} "
        f"and the variance {variance}.",
    )
