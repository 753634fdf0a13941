"""Draws figures in worker processes, while the main process goes on computing."""

import itertools
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from importlib import import_module

from lecturekit.workflow.process_pool import get_process_context, start_process_pool
lazy from lecturekit.charts import drawing as chart_drawing
lazy from lecturekit.charts.spec import ChartSpec

Drawing = Future[tuple[bytes, list[str]]]
_start_counter = itertools.count()


class FigurePool:
    """Draws in `jobs` worker processes, or in this process if `jobs` is 1."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._pool: ProcessPoolExecutor | None = None

    def start(self) -> None:
        """Call before any thread starts, since on Linux the workers are forked.

        They share the imports made here, and load plotnine while the parent reads the data.
        """
        if self.jobs == 1:
            return
        import lecturekit.charts.spec

        if next(_start_counter):
            # A process that builds again and again, as a notebook does, should load it once.
            import lecturekit.charts.drawing  # noqa: F401

        preload = partial(import_module, "lecturekit.charts.drawing")
        self._pool = start_process_pool(self.jobs, preload, get_process_context())

    def submit(self, chart: ChartSpec) -> Drawing:
        """Return a future of the chart's SVG and warnings."""
        if self._pool:
            return self._pool.submit(_draw_chart, replace(chart, rebuild=None))
        drawing: Drawing = Future()
        drawing.set_result(_draw_chart(chart))
        return drawing

    def close(self) -> None:
        """Stop the workers, and cancel the drawings that have not started."""
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _draw_chart(chart: ChartSpec) -> tuple[bytes, list[str]]:
    """Pickled by name in place of `draw_chart`, so that the parent need not import plotnine."""
    return chart_drawing.draw_chart(chart)
