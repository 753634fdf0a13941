"""The one look of every figure."""

from typing import Any

import font_source_sans_pro
import plotnine as p9
from matplotlib import font_manager

from lecturekit.charts.spec import INK

font_manager.fontManager.addfont(font_source_sans_pro.font_files_ttf["SourceSansPro"])
# The documents' own face, then Matplotlib's for the symbols that it lacks.
FONTS = ["Source Sans Pro", "DejaVu Sans"]
# Of the layers that are shown as images.
DPI = 200


def make_theme(width: float, height: float) -> Any:
    """Return the plotnine theme for a figure of this size in inches."""
    return p9.theme_minimal(base_size=12, base_family=FONTS[0]) + p9.theme(
        figure_size=(width, height),
        dpi=DPI,
        text=p9.element_text(color=INK),
        axis_text=p9.element_text(color="#454b57", size=11),
        plot_title=p9.element_text(ha="left", size=13.5),
        plot_title_position="plot",
        strip_text=p9.element_text(size=11.5),
        legend_key_size=15,
        legend_key_spacing_y=3,
        legend_key_spacing_x=12,
        plot_margin=0.012,
        strip_background=p9.element_rect(fill="#eef1f5", color="none"),
        legend_text=p9.element_text(size=11, ma="left"),
        legend_title=p9.element_text(size=11, ma="left"),
        panel_grid_major=p9.element_line(color="#e4e7eb", size=0.6),
        panel_grid_minor=p9.element_blank(),
        panel_spacing=0.025,
        axis_ticks=p9.element_blank(),
        plot_background=p9.element_rect(fill="white", color="white"),
    )
