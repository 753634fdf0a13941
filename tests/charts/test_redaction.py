"""The SVG of unshared data keeps neither the row order nor more than the visible precision."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from harness import run_spec
from matplotlib.figure import Figure
from matplotlib.patches import Circle

import lecturekit
from lecturekit.charts.drawing import MAX_VECTOR_MARKS, draw_chart, write_svg
from lecturekit.charts.svg_redaction import GRID

SVG = "{http://www.w3.org/2000/svg}"


def make_frame(row_count=30):
    rng = np.random.default_rng(3)
    x = rng.uniform(1, 9, row_count)
    return pd.DataFrame(
        {
            "x": x,
            "y": 2 * x + rng.standard_t(3, row_count),
            "z": rng.uniform(1, 2, row_count),
            "arm": rng.choice(["a", "b"], row_count),
            "passed": rng.choice(["no", "yes"], row_count),
        }
    )


def shuffle_rows(frame):
    return frame.sample(frac=1, random_state=1).reset_index(drop=True)


def draw_steps(steps, frame, *, share=False):
    spec = {"dataset": {"file": "data.csv", "share": share}, "steps": steps}
    findings = run_spec(spec, frame).findings["last"]
    return {name: draw_chart(chart)[0] for name, chart in findings.figures.items()}


def read_points(svg):
    markers = ElementTree.fromstring(svg).iterfind(f".//{SVG}g[@clip-path]/{SVG}use")
    return np.array([[float(marker.get(axis)) for axis in "xy"] for marker in markers])


def assert_on_grid(svg):
    """Every position in the figure's body. A circle's outline is not a position."""
    [body] = ElementTree.fromstring(svg).findall(f"{SVG}g")
    texts = [path.get("d") for path in body.iter(f"{SVG}path") if not {"C", "Q"} & {*path.get("d")}]
    texts += [use.get(axis, "") for use in body.iter(f"{SVG}use") for axis in "xy"]
    texts += [group.get("transform", "").partition(")")[0] for group in body.iter(f"{SVG}g")]
    numbers = np.array(re.findall(r"[\d.]+", " ".join(texts)), dtype=float)
    assert numbers.size
    assert not (numbers % GRID).any()


SCATTER = {"last": {"kind": "plot", "x": "x", "y": "y"}}


def test_scatter_coordinates_give_only_visible_precision():
    frame = make_frame()
    exact, coarse = (
        read_points(draw_steps(SCATTER, frame, share=share)["plot"]) for share in (True, False)
    )

    def measure_error(positions, values):
        return np.abs(np.polyval(np.polyfit(positions, values, 1), positions) - values).max()

    assert measure_error(exact[:, 0], frame["x"]) < 1e-6
    assert abs(np.corrcoef(coarse[:, 0], frame["x"])[0, 1]) < 0.6
    assert 1e-3 < measure_error(np.sort(coarse[:, 0]), np.sort(frame["x"])) < 1e-2
    assert sorted(map(tuple, coarse)) == sorted(map(tuple, np.rint(exact / GRID) * GRID))


@pytest.mark.parametrize("row_count", [30, MAX_VECTOR_MARKS + 1])
def test_invisible_change_of_data_changes_no_byte(row_count):
    frame = make_frame(row_count)
    steps = {"last": SCATTER["last"] | {"by": "arm"}}
    nudged = frame.assign(x=frame["x"] + np.linspace(0, 1e-7, row_count))
    assert draw_steps(steps, frame) == draw_steps(steps, nudged)


def test_points_outside_limits_are_deleted():
    frame = make_frame()
    frame = frame[~frame["x"].between(5, 6)]
    steps = {"last": SCATTER["last"] | {"figure": {"x_limits": [1, 5]}}}
    assert len(read_points(draw_steps(steps, frame)["plot"])) == (frame["x"] < 5).sum()


def test_clipped_and_transparent_marks_are_deleted():
    axes = Figure().add_subplot(xlim=(0, 1))
    axes.text(0.5, 0.5, "inside", clip_on=True)
    axes.text(3, 0.5, "outside", clip_on=True)
    axes.text(0.5, 0.5, "transparent", alpha=0)
    axes.scatter([0.5], [0.5], alpha=0)
    svg = write_svg(axes.figure, is_shared=False)[0]
    assert re.findall(rb"<!-- ([a-z]+) -->", svg) == [b"inside"]
    assert not read_points(svg).size


def make_regression(formula, **options):
    return {"kind": "regression", "formula": formula, **options}


STEPS = {
    "groups": (30, {"last": SCATTER["last"] | {"by": "arm", "line": True}}),
    "jitter": (30, {"last": {"kind": "plot", "x": "arm", "y": "y"}}),
    "outliers": (500, {"last": {"kind": "plot", "x": "z", "geom": "box"}}),
    "residuals": (30, {"last": make_regression("y ~ x", draw=["fit", "residuals"])}),
    "levels": (30, {"last": make_regression("y ~ arm", figure={"facet": "passed"})}),
    "logistic": (30, {"last": make_regression("passed ~ x + arm", family="binomial")}),
    "image": (MAX_VECTOR_MARKS + 1, {"last": make_regression("y ~ x", draw=["residuals"])}),
    "diagnostics": (
        30,
        {"fit": make_regression("y ~ x"), "last": {"kind": "diagnostics", "model": "fit"}},
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_step_figures_do_not_depend_on_row_order(name):
    row_count, steps = STEPS[name]
    frame = make_frame(row_count).assign(z=lambda rows: rows["z"] ** 8)
    figures = draw_steps(steps, frame)
    assert figures == draw_steps(steps, shuffle_rows(frame))
    assert figures
    for svg in figures.values():
        assert_on_grid(svg)


def plot_loop(axes, rows):
    for row in rows.itertuples():
        axes.plot([0, 1], [row.x, row.y], "o-", color="C0" if row.arm == "a" else "C1")
    axes.plot([0, 1], rows[["x", "y"]].median(), color="black", linewidth=3)


def plot_lollipops(axes, rows):
    for row in rows.itertuples():
        axes.vlines(row.x, 0, row.y, linewidth=row.z)
        axes.plot(row.x, row.y, "^", color=(row.z - 1, 0, 0), markersize=4 * row.z)


def plot_labels(axes, rows):
    axes.set(xlim=(0, 10), ylim=(0, 25))
    for row in rows.itertuples():
        axes.annotate(row.arm, (row.x, row.y), (row.x, row.y + 2), arrowprops={"arrowstyle": "-"})
        axes.add_patch(Circle((row.x, row.y), row.z / 5, color=(0, row.z - 1, 0), gid=str(row.y)))


def plot_gaps(axes, rows):
    heights = rows[["x", "y"]].assign(gap=np.nan).to_numpy().ravel()
    axes.plot(np.tile([0, 1, np.nan], len(rows)), heights)


MATPLOTLIB = {
    "markers": lambda axes, rows: axes.plot(rows["x"], rows["y"], "o"),
    "bubbles": lambda axes, rows: axes.scatter("x", "y", 90 * rows["z"], rows["z"], data=rows),
    "image": lambda axes, rows: axes.scatter(
        "x", "y", 90 * rows["z"], rows["z"], alpha=0.6, data=rows, rasterized=True
    ),
    "errorbars": lambda axes, rows: axes.errorbar("x", "y", "z", fmt="o", capsize=3, data=rows),
    "boxplot": lambda axes, rows: axes.boxplot(rows["z"] ** 12, patch_artist=True),
    "bars": lambda axes, rows: axes.bar(rows["x"], rows["y"], width=0.1),
    "loop": plot_loop,
    "lollipops": plot_lollipops,
    "labels": plot_labels,
    "gaps": plot_gaps,
}
PLOTNINE = {
    "rug": lambda rows: (
        p9.ggplot(rows, p9.aes("x", "y", color="arm", size="z", alpha="z"))
        + p9.geom_point()
        + p9.geom_rug(size=0.5)
    ),
    "jitterdodge": lambda rows: (
        p9.ggplot(rows, p9.aes("passed", "y", fill="arm"))
        + p9.geom_boxplot()
        + p9.geom_point(position=p9.position_jitterdodge(random_state=1))
    ),
    "sina": lambda rows: p9.ggplot(rows, p9.aes("arm", "y")) + p9.geom_sina(random_state=1),
    "pairs": lambda rows: (
        p9.ggplot(
            rows.reset_index().melt(["index", "arm"], ["x", "y"]),
            p9.aes("variable", "value", group="index", color="arm"),
        )
        + p9.geom_line(position=p9.position_jitter(0.1, 0, random_state=1))
    ),
}


def make_plot(name, rows):
    if name in PLOTNINE:
        return PLOTNINE[name](rows)
    figure = Figure()
    MATPLOTLIB[name](figure.add_subplot(), rows)
    return figure


@pytest.mark.parametrize("name", [*MATPLOTLIB, *PLOTNINE])
def test_custom_figures_do_not_depend_on_row_order(name):
    frame = make_frame()
    svg, shuffled = (
        write_svg(make_plot(name, rows), is_shared=False)[0]
        for rows in (frame, shuffle_rows(frame))
    )
    assert svg == shuffled
    assert_on_grid(svg)


def test_layers_keep_their_stacking_order():
    frame, figure = make_frame(), Figure()
    axes = figure.add_subplot()
    colours = ["#000001", "#000002", "#000003", "#000004", "#000005"]
    axes.hist(frame["x"], color=colours[0])
    axes.hist(frame["y"], color=colours[1])
    axes.scatter(frame["x"], frame["y"], color=colours[2])
    axes.plot(frame["x"], frame["y"], color=colours[3])
    axes.axhline(3, color=colours[4])
    body = write_svg(figure, is_shared=False)[0].decode().partition("</defs>")[2]
    drawn = re.findall(r"#00000[1-5]", body)
    assert drawn == sorted(drawn)
    assert set(drawn) == set(colours)


def test_box_plot_median_stays_above_its_box():
    svg = draw_steps({"last": {"kind": "plot", "x": "x", "geom": "box"}}, make_frame())["plot"]
    assert re.findall(rb'id="(Poly|Line)Collection', svg) == [b"Poly", b"Line", b"Line"]


def test_share_setting_reaches_every_figure_through_cache(tmp_path):
    make_frame().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "own.py").write_text(
        "from matplotlib.figure import Figure\n"
        "def plot(rows):\n"
        "    return Figure().add_subplot().scatter(rows['x'], rows['y']).axes\n"
    )
    steps = {
        "fit": make_regression("y ~ x", dataset="marks"),
        # Its own slot holds shared data.
        "checks": {"kind": "diagnostics", "model": "fit"},
        "own": {"kind": "python", "function": "own.py:plot", "dataset": "marks"}
        | {"figure": {"alt": "Points."}},
    }
    (tmp_path / "config/datasets").mkdir(parents=True)
    (tmp_path / "config/course.yml").write_text("title: Course\n")
    (tmp_path / "a.yml").write_text(json.dumps({"dataset": "faithful", "steps": steps}))
    for share in (True, False, True):
        config = {"file": "data.csv", "share": share}
        (tmp_path / "config/datasets/marks.yml").write_text(json.dumps(config))
        results = lecturekit.run(tmp_path / "a.yml", out=tmp_path / "build", jobs=1)
        for step, name in (("fit", "fit"), ("checks", "qq"), ("own", "figure")):
            assert (read_points(results[step].figures[name].svg) % GRID).any() == share
