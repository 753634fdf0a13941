"""A small course in a temporary directory, driven through the command line."""

import json
import textwrap
from contextlib import chdir

from click.testing import CliRunner

from lecturekit.cli import main

MARKS = "hours,mark,group\n" + "".join(
    f"{i % 9 + 1},{40 + 4 * (i % 9) + (i * 7) % 11},{'ab'[i % 2]}\n" for i in range(30)
)
ANALYSIS = """\
title: Marks
dataset: marks
report: marks
variables:
  response: mark
  predictor: hours
steps:
  look:
    kind: overview
  fit:
    kind: regression
    formula: $response ~ $predictor
  interval:
    kind: bootstrap
    model: fit
    reps: 100
"""
TEMPLATE = """\
## The slope

It is << fit.terms[roles.predictor].estimate >>. << interval.interpretation >>

::: {.exercise}
How many rows are there?
:::

::: {.answer}
SECRET: << look.n >>.
:::
"""


class TemporaryCourse:
    def __init__(self, root):
        self.root = root
        self.write("config/course.yml", "title: A course\n")
        self.write("config/datasets/marks.yml", "file: data/marks.csv\nrow: student\n")
        self.write("data/marks.csv", MARKS)
        self.write("analyses/marks.yml", ANALYSIS)
        self.write("reports/marks.qmd", TEMPLATE)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def invoke(self, *arguments):
        with chdir(self.root):
            return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def assert_success(self, *arguments):
        result = self.invoke(*arguments)
        assert result.exit_code == 0, result.output
        return result.output

    def assert_failure(self, *arguments):
        result = self.invoke(*arguments)
        assert result.exit_code != 0, result.output
        assert result.stderr
        return result.output

    def read_results(self, name="marks"):
        return json.loads(self.read(f"build/results/{name}/results.json"))

    def read_files(self, directory="build"):
        """Every file of a directory but our own records, with its bytes."""
        root = self.root / directory
        named = {path.relative_to(root).as_posix(): path for path in root.rglob("*")}
        return {n: p.read_bytes() for n, p in named.items() if p.is_file() and n[0] != "."}
