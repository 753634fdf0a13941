"""The figures of `bayes`."""

import pandas as pd

from lecturekit.charts.plots.tails import compute_max_height, evaluate_heights
from lecturekit.charts.spec import GREY, LIGHT_GREY, ChartSpec, gg, needs_flip
from lecturekit.inference.comparisons.hypotheses import format_amounts
from lecturekit.kinds.bayes.compute import ConjugateUpdate, DiscreteUpdate
from lecturekit.kinds.bayes.options import KIND
from lecturekit.kinds.bayes.sentences import describe_data, describe_parameter
from lecturekit.kinds.bayes.values import build_hypothesis_values
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.ranges import find_central_range

_LEGEND = gg.theme(legend_position="top", legend_title=gg.element_blank())


@KIND.figure("posterior", listing="hypotheses_figure")
def _build_hypotheses_chart(update: DiscreteUpdate, context: StepContext) -> ChartSpec:
    """The prior and the posterior."""
    names, stages = update.hypotheses.names, {"prior": "Prior", "posterior": "Posterior"}
    bars = update.table.rename(columns=stages).melt(
        "hypothesis", list(stages.values()), var_name="stage", value_name="probability"
    )
    bars["hypothesis"] = pd.Categorical(bars["hypothesis"], names)
    bars["stage"] = pd.Categorical(bars["stage"], list(stages.values()))
    is_flipped, rows = needs_flip(names), build_hypothesis_values(update)
    return ChartSpec(
        "The probability of each hypothesis before (pale) and after (dark) seeing "
        f"{describe_data(update)}.",
        " ".join(f"For {row.name}: prior {row.prior}, posterior {row.posterior}." for row in rows),
        bars,
        gg.aes("hypothesis", "probability", fill="stage"),
        [
            gg.geom_col(position="dodge", width=0.7),
            gg.scale_fill_manual(values=[LIGHT_GREY, context.colours.primary]),
            *([gg.coord_flip()] if is_flipped else []),
            gg.labs(x="Hypothesis", y="Probability"),
            _LEGEND,
        ],
        height=max(3.2, min(1.2 + 0.3 * len(rows), 6)) if is_flipped else 3.2,
    )


@KIND.figure("posterior", listing="conjugate_figure")
def _build_conjugate_chart(update: ConjugateUpdate, context: StepContext) -> ChartSpec:
    models, unit, interval, colours = update.models, update.unit, update.interval, context.colours
    # Each curve has its own range, so that a narrow one is as smooth as a wide one.
    ranges = {name: find_central_range(model, discrete=False) for name, model in models.items()}
    # A vague prior is truncated, or it would compress the posterior to a line.
    low = min(ranges["Likelihood"][0], ranges["Posterior"][0])
    high = max(ranges["Likelihood"][1], ranges["Posterior"][1])
    margin = 4 * (high - low)
    first, last = max(ranges["Prior"][0], low - margin), min(ranges["Prior"][1], high + margin)
    if first < last:
        ranges["Prior"] = (first, last)
    frames = [evaluate_heights(models[name], *ranges[name]).assign(stage=name) for name in models]
    curves, (start, end) = pd.concat(frames, ignore_index=True), ranges["Posterior"]
    shaded = evaluate_heights(models["Posterior"], max(interval[0], start), min(interval[1], end))
    peak = max(compute_max_height(frame["height"]) for frame in frames)
    is_clipped = peak < curves["height"].max()
    means, stages = update.summary["mean"].tolist(), list(models)
    prior_mean, estimate, mean = format_amounts([means[0], update.sample_estimate, means[-1]], unit)
    x_label = capitalize_sentence(describe_parameter(update, article=""))
    return ChartSpec(
        f"Prior, likelihood and posterior for {describe_parameter(update)}, given "
        f"{describe_data(update)}. The likelihood is scaled to have area 1, and the "
        f"{format_percent(update.level)} credible interval is shaded.",
        f"Three curves: the prior has mean {prior_mean}, the likelihood peaks at {estimate}, and "
        f"the posterior has mean {mean}.",
        curves,
        gg.aes("x", "height"),
        [
            gg.geom_area(data=shaded, fill=colours.primary, alpha=0.15),
            gg.geom_line(gg.aes(color="stage", linetype="stage"), size=1),
            gg.scale_color_manual(values=[GREY, colours.accent, colours.primary], limits=stages),
            gg.scale_linetype_manual(values=["dotted", "dashed", "solid"], limits=stages),
            *([gg.coord_cartesian(ylim=(0, float(f"{1.1 * peak:.3g}")))] if is_clipped else []),
            gg.labs(x=f"{x_label} ({unit.name})" if unit.name else x_label, y="Density"),
            _LEGEND,
        ],
    )
