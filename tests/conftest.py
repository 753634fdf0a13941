import os

import pytest
lazy from courses import TemporaryCourse
lazy from document_fixtures import get_quarto

lazy from lecturekit.workflow.prepare import PreparedStep

# As in a build: sums must not depend on the number of threads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "agg"

# Its "document" holds every file that it was given, so that any change to them shows.
FAKE_QUARTO = """\
#!/bin/sh
[ "$1" = --version ] && { echo 1.9.38; exit; }
echo "$2" >> "$0.log"
[ -e "$0.slow" ] && sleep 30
[ -e "$0.broken" ] && { echo "ERROR: out of ink"; exit 1; }
body=$("$QUARTO_PANDOC" -f json -t html --wrap=none tree.json)
made=$(cat "$2"; printf %s "$body"; find . -type f | sort | xargs cksum)
echo "$made" | tee handout.html handout.pdf > slides.html
"""


@pytest.fixture
def quarto(tmp_path, monkeypatch):
    path = tmp_path / "fake-quarto"
    path.write_text(FAKE_QUARTO)
    path.chmod(0o755)
    monkeypatch.setenv("QUARTO_PANDOC", get_quarto().pandoc.command[0])
    monkeypatch.setenv("QUARTO_TYPST", get_quarto().typst.command[0])
    monkeypatch.setenv("LECTUREKIT_QUARTO", str(path))
    return path


def _draw_stand_in(chart):
    parts = [repr(chart.parts), chart.data.round(9).to_csv()]
    return f"<svg><!-- {hash(tuple(parts))} --></svg>".encode(), []


@pytest.fixture
def course(tmp_path, quarto, monkeypatch):
    """Neither Quarto nor plotnine runs: these tests are about what is built, and when."""
    monkeypatch.setattr("lecturekit.charts.drawing.draw_chart", _draw_stand_in)
    monkeypatch.setattr("lecturekit.workflow.request._count_cores", lambda: 1)
    return TemporaryCourse(tmp_path / "course")


@pytest.fixture
def steps_run(monkeypatch):
    step_ids, run = [], PreparedStep.run
    monkeypatch.setattr(
        PreparedStep, "run", lambda self: step_ids.append(self.step.id) or run(self)
    )
    return step_ids
