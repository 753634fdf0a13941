"""The model of config/course.yml."""

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from lecturekit.results.listing import Language
from lecturekit.spec.model import InvalidValueError, Model, OneOrMore, Probability

Languages = Annotated[OneOrMore[Language], AfterValidator(lambda names: list(dict.fromkeys(names)))]
Format = Literal["html", "pdf", "slides"]
Edition = Literal["student", "instructor"]

# Not from strftime, whose words follow the machine's locale.
_MONTHS = "January February March April May June July August September October November December"


class Lecture(Model):
    """A published lecture."""

    name: str
    """The analysis to publish."""
    answers: bool = False
    """Whether the student edition includes the answers."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, raw: Any) -> Any:
        return {"name": raw} if isinstance(raw, str) else raw


def _normalize_colour(text: str) -> str:
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", text):
        raise InvalidValueError(
            f'"{text}" is not a colour.', "Give its hex code, in quotes: '#1f4e79'."
        )
    return text.lower() if len(text) == 7 else "#" + "".join(2 * c for c in text[1:].lower())


Colour = Annotated[str, AfterValidator(_normalize_colour)]


class Colours(Model):
    """The colours of documents and figures."""

    primary: Colour = "#1f4e79"
    """Headings, links and the main marks of figures."""
    accent: Colour = "#c8500a"
    """What a figure points out."""


class Defaults(Model):
    """The settings of every analysis that has none of its own."""

    level: Probability = 0.95
    """The confidence level of intervals."""
    alpha: Probability = 0.05
    """The significance level of tests."""
    seed: int = Field(1, ge=0)
    """The seed of analyses that give none."""


class CourseConfig(Model):
    """A course: its lectures and how they look."""

    title: str = ""
    """The name of the course."""
    author: str = ""
    date: datetime.date | None = None
    """The date that documents carry, as 2027-01-31. They never take it from the clock."""
    lectures: list[Lecture] | None = None
    """What is published, in order. Without it, every analysis is."""
    formats: OneOrMore[Format] = ["html", "pdf", "slides"]
    paper: Literal["a4", "letter"] = "a4"
    code_appendix: bool = True
    """Whether the PDF ends with the code of its tables and figures."""
    listings: Languages = ["python"]
    """The languages of the code that students get. The PDF and the slides take the first, and `[]`
    omits all code."""
    colours: Colours = Colours()
    logo: str | None = None
    """A PNG, JPEG or SVG file."""
    quarto: str | None = None
    """The path of the Quarto program to use."""
    defaults: Defaults = Defaults()

    @model_validator(mode="before")
    @classmethod
    def _drop_null_values(cls, raw: Any) -> Any:
        """Except for `lectures:`, whose absence would publish every analysis."""
        if not isinstance(raw, dict):
            return raw
        return {
            key: [] if value is None and key == "lectures" else value
            for key, value in raw.items()
            if value is not None or key == "lectures" or key not in cls.model_fields
        }

    @property
    def long_date(self) -> str:
        """The date as `11 January 2027`, or empty."""
        day = self.date
        return f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year}" if day else ""
