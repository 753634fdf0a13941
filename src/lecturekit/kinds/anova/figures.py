"""The figures of `anova`."""

from scipy import stats

from lecturekit.charts.spec import GREY, INK, ChartSpec, gg, tint_colour
from lecturekit.inference.comparisons.hypotheses import build_null_chart
from lecturekit.inference.comparisons.sample_outputs import build_groups_chart
from lecturekit.kinds.anova.compute import OneWayAnova
from lecturekit.kinds.anova.options import KIND
from lecturekit.kinds.anova.sentences import get_pairwise_method
from lecturekit.kinds.anova.term_tests import TermTests
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import make_distribution

_MAX_DRAWN_PAIRS = 28


@KIND.figure("groups")
def _build_groups_figure(result: OneWayAnova, context: StepContext) -> ChartSpec:
    """Box plots of the groups."""
    return build_groups_chart(result.samples, context, means=True)


@KIND.figure("null")
def _build_null_figure(result: OneWayAnova, context: StepContext) -> ChartSpec:
    """The F distribution, with the p-value shaded."""
    test = result.test
    null = make_distribution("f", df1=test["df"], df2=test["df_resid"])
    return build_null_chart(null, "F", test["statistic"], "greater", test["p_value"], context)


@KIND.figure("comparisons")
def _build_comparisons_figure(result: OneWayAnova, context: StepContext) -> ChartSpec | None:
    """Each pair's interval, for up to eight groups."""
    pairs, samples = result.comparisons, result.samples
    if len(pairs) > _MAX_DRAWN_PAIRS:
        return None
    names = [
        f"{samples.labels[other]} − {samples.labels[reference]}"
        for other, reference in zip(pairs["other"], pairs["reference"], strict=True)
    ]
    pairs = pairs.assign(
        pair=names, excludes_zero=(pairs["conf_low"] > 0) | (pairs["conf_high"] < 0)
    )
    unit = samples.unit.name
    parts = [
        gg.geom_hline(yintercept=0, linetype="dashed", color=INK),
        gg.geom_errorbar(gg.aes(ymin="conf_low", ymax="conf_high"), width=0.25, size=0.9),
        gg.geom_point(size=3),
        gg.scale_color_manual(values={True: context.colours.accent, False: GREY}, guide=None),
        gg.scale_x_discrete(limits=names[::-1]),
        gg.coord_flip(),
        gg.labs(x="", y=f"Difference in {samples.measure}" + (f" ({unit})" if unit else "")),
    ]
    subject = (
        f"Differences between the means, with {format_percent(context.level)} intervals by "
        f"{get_pairwise_method(result.is_pooled)}."
    )
    significant = pairs["pair"][pairs["excludes_zero"]].tolist()
    key = "Those that do not cross the dashed line at 0 are highlighted."
    highlighted = "; ".join(significant) if len(significant) <= 6 else f"{len(significant)} pairs"
    if not significant:
        key = "No interval lies wholly to one side of the dashed line at 0."
    return ChartSpec(
        f"{subject} {key}",
        "A point and an interval for each pair of groups."
        + f" Clear of the line at 0: {highlighted}." * bool(significant),
        pairs,
        gg.aes("pair", "estimate", color="excludes_zero"),
        parts,
        height=min(1.2 + 0.36 * len(names), 8.5),
    )


@KIND.figure("terms")
def _build_terms_figure(result: TermTests, context: StepContext) -> ChartSpec:
    """For a model, each term's statistic against its critical value."""
    terms, df_resid, symbol = result.model.terms, result.model.covariance.df, result.symbol
    names = [term.label for term in terms]
    if len(set(names)) < len(names):
        names = [term.name for term in terms]
    frame = result.table.head(len(names))
    null = stats.chi2(frame["df"]) if df_resid is None else stats.f(frame["df"], df_resid)
    frame = frame.assign(name=names, critical=null.isf(context.alpha))
    critical = gg.aes(ymin="critical", ymax="critical")
    parts = [
        gg.geom_col(fill=tint_colour(context.colours.primary), width=0.6),
        gg.geom_errorbar(critical, color=context.colours.accent, size=1.2, width=0.8),
        gg.scale_x_discrete(limits=names[::-1]),
        gg.scale_y_sqrt(),
        gg.coord_flip(),
        gg.labs(x="", y=f"{symbol} statistic (square-root scale)"),
    ]
    passed = frame["name"][frame["statistic"] > frame["critical"]]
    return ChartSpec(
        f"Each term’s {symbol} statistic (bar), and the value that it must pass to be significant "
        f"at the {format_percent(context.alpha)} level (line).",
        f"A bar of {symbol} for each term, with a line at its critical value. "
        + (f"The line is passed by {join_words(passed)}." if len(passed) else "No bar passes it."),
        frame,
        gg.aes("name", "statistic"),
        parts,
        height=min(1.2 + 0.4 * len(names), 9),
    )
