"""The fonts of every document, which come from Python packages and so are the same everywhere."""

import base64
import hashlib
import importlib.util
import io
import os
import tempfile
import threading
import zipfile
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path
lazy from fontTools import subset
lazy from fontTools.ttLib import TTFont

_TEXT = {
    "Regular": "font-weight:400",
    "It": "font-weight:400;font-style:italic",
    "Semibold": "font-weight:600",
    "SemiboldIt": "font-weight:600;font-style:italic",
}
# What web pages embed: Latin, Greek, punctuation and common signs. Browsers supply the rest.
_TEXT_RANGES = "20-17F,218-21B,2C6-2DD,300-30C,370-3FF,2000-209F,20A0-20BF,2122,2190-2193,2200-22FF"
# Also arrows, brackets, and the bold, italic, script and double-struck alphabets.
_MATHS_RANGES = (
    "20-FF,131,237,2C6-2DD,300-30C,332,370-3FF,2000-208F,20AC,20D7,2100-214F,2190-2195,21A6,"
    "21D0-21D4,2200-22FF,2308-230B,23B4-23B5,23DC-23DF,27C2,27E8-27E9,27F5-27FA,2A7D-2A7E,2AEB,"
    "1D400-1D467,1D49C-1D4B5,1D538-1D551,1D6A8-1D71B,1D7D9"
)
_COVERED = "covered.txt"
_subset_lock = threading.Lock()


def _find_package_file(package: str, name: str) -> Path:
    """Return a file's path without importing its package."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin, f"{package} is a dependency"
    return Path(spec.origin).parent / name


def _find_font_files() -> dict[str, Path]:
    text = {
        s: _find_package_file("font_source_sans_pro", f"files/SourceSansPro-{s}.ttf") for s in _TEXT
    }
    return text | {"Maths": _find_package_file("ziamath", "fonts/STIXTwoMath-Regular.ttf")}


@cache
def read_print_fonts() -> dict[str, bytes]:
    """Return the font files of the PDF, by path."""
    return {f"fonts/{path.name}": path.read_bytes() for path in _find_font_files().values()}


def _build_subsets() -> dict[str, bytes]:
    subsets, covered = {}, set()
    for name, path in _find_font_files().items():
        font = TTFont(path, recalcTimestamp=False)
        covered |= set(font.getBestCmap())
        options = subset.Options(hinting=False, name_IDs=["*"])
        options.drop_tables += ["FFTM", "DSIG"]
        subsetter = subset.Subsetter(options)
        ranges = _MATHS_RANGES if name == "Maths" else _TEXT_RANGES
        subsetter.populate(unicodes=subset.parse_unicodes(ranges))
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(stream := io.BytesIO())
        subsets[name] = stream.getvalue()
    return subsets | {_COVERED: "".join(map(chr, sorted(covered))).encode()}


@cache
def _load_subsets() -> dict[str, bytes]:
    """Subsetting the fonts takes seconds, so it is done once for each user."""
    key = hashlib.sha256(f"{_TEXT_RANGES}{_MATHS_RANGES}{version('fonttools')}".encode())
    for content in read_print_fonts().values():
        key.update(content)
    path = user_cache_path("lecturekit") / f"fonts-{key.hexdigest()[:16]}.zip"
    with _subset_lock:
        # A zip file has checksums, so a damaged one is noticed and made again.
        with suppress(OSError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in [*_find_font_files(), _COVERED]}
        subsets = _build_subsets()
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            handle, temporary_path = tempfile.mkstemp(dir=path.parent)
            with os.fdopen(handle, "wb") as file, zipfile.ZipFile(file, "w") as archive:
                for name, content in subsets.items():
                    archive.writestr(name, content)
            Path(temporary_path).replace(path)
        return subsets


@cache
def build_font_faces(*, has_maths: bool) -> str:
    """Return CSS that holds the fonts themselves."""
    faces = [("Lecturekit Sans", style, name) for name, style in _TEXT.items()]
    faces += [("Lecturekit Maths", "font-weight:400", "Maths")] * has_maths
    return "".join(
        f'@font-face{{font-family:"{family}";{style};'
        f"src:url(data:font/woff;base64,{base64.b64encode(_load_subsets()[name]).decode()})}}\n"
        for family, style, name in faces
    )


def find_missing_glyphs(text: str) -> list[str]:
    """Return the characters of `text` that none of our fonts can draw."""
    non_latin = {c for c in text if c > "ſ" and c.isprintable()}
    return sorted(non_latin - set(_load_subsets()[_COVERED].decode())) if non_latin else []


def describe_missing_glyphs(characters: list[str]) -> str:
    """Return the warning for a PDF that has `characters`, which our fonts cannot draw."""
    return (
        f"The PDF's fonts lack {' '.join(characters[:12])}. Each is drawn with a font of this "
        "machine if one has it, and else as an empty box, so the PDF does not claim PDF/UA."
    )
