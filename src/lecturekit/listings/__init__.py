"""Renders the Python and R listings of a step from its kind's templates."""

from lecturekit.listings.identifiers import make_variable_name
from lecturekit.listings.renderer import render_listing
from lecturekit.listings.sources import DataSource, Selection

__all__ = ["DataSource", "Selection", "make_variable_name", "render_listing"]
