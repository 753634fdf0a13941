"""The theme's files, in the course's colours and with its additions."""

from functools import cache
from pathlib import Path

from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import read_bytes
from lecturekit.render.fonts import read_print_fonts
from lecturekit.spec.course import CourseConfig, Format

_LOGO_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg")
_MAX_LOGO_BYTES = 5_000_000
# Enough for WCAG's 4.5 on the theme's tinted boxes as well as on white.
_MIN_CONTRAST = 5.2
_FILES: dict[Format, tuple[str, ...]] = {
    "html": ("handout.html", "site.css", "handout.css"),
    "slides": ("slides.html", "site.css", "slides.css"),
    "pdf": ("typst-template.typ", "typst-show.typ", "page.typ"),
}


@cache
def read_shipped_file(name: str) -> str:
    """Return one of the theme's own files, unchanged."""
    return (Path(__file__).parent / "theme" / name).read_text(encoding="utf-8")


def darken_for_contrast(colour: str) -> str:
    """Return `colour`, darkened until text in it has enough contrast."""

    def compute_luminance(channels: list[int]) -> float:
        fractions = [channel / 255 for channel in channels]
        linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in fractions]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    channels = list(bytes.fromhex(colour[1:]))
    while 1.05 / (compute_luminance(channels) + 0.05) < _MIN_CONTRAST:
        channels = [int(channel * 0.97) for channel in channels]
    return f"#{bytes(channels).hex()}"


def read_theme_file(name: str, course: CourseConfig) -> str:
    """Return one of the theme's own files, in the colours of `course`."""
    text = read_shipped_file(name).replace("PRIMARY", darken_for_contrast(course.colours.primary))
    return text.replace("ACCENT", darken_for_contrast(course.colours.accent))


def build_theme_files(
    format: Format, course: CourseConfig, additions: dict[str, str]
) -> dict[str, bytes]:
    """Return the theme for `format` by path, with the course's `additions` after each file."""
    files = {
        f"theme/{name}": (read_theme_file(name, course) + additions.get(name, "")).encode()
        for name in (*_FILES[format], "tree.lua", "lecturekit.lua")
    }
    if format == "pdf":
        files |= read_print_fonts()
        # Quarto fills this file as a template, in which a dollar sign is written twice.
        files["theme/typst-show.typ"] += (
            additions.get("handout.typ", "").replace("$", "$$").encode()
        )
    return files


def read_logo(course: CourseConfig, root: Path) -> tuple[str, bytes] | None:
    """Return the suffix and content of the course's logo, if it has one."""
    if not course.logo:
        return None
    path, location = root / course.logo, SourceLocation("config/course.yml", context='key "logo"')
    if path.suffix.lower() not in _LOGO_SUFFIXES:
        raise UserError(f'"{course.logo}" is not a PNG, JPEG or SVG file.', location=location)
    if not path.is_file():
        raise UserError(
            f'There is no file "{course.logo}".', "Paths start at the course.", location
        )
    return path.suffix.lower(), read_bytes(path, limit=_MAX_LOGO_BYTES)
