import os

import pytest
from document_fixtures import (
    compose_text,
)

from lecturekit.errors import UserError
from lecturekit.render import install
from lecturekit.render.quarto import find_quarto

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in programs are shell scripts")


def write_program(directory, script):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "quarto").write_text(f"#!/bin/sh\n{script}\n")
    (directory / "quarto").chmod(0o755)
    return directory / "quarto"


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache, and an installer that downloads nothing."""
    prefixes = []

    monkeypatch.setattr(
        install, "install_quarto", lambda report: prefixes.append(report) or (tmp_path, {})
    )
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.delenv("LECTUREKIT_QUARTO", raising=False)
    return prefixes


def test_quarto_lookup_precedence(tmp_path, monkeypatch, installs):
    write_program(tmp_path / "path", "echo 1.10.1")
    assert find_quarto(None, print).version == "1.10.1"
    monkeypatch.setenv("LECTUREKIT_QUARTO", str(write_program(tmp_path / "b", "echo 1.9.2")))
    assert find_quarto(None, print).version == "1.9.2"
    assert find_quarto(str(write_program(tmp_path / "c", "echo 2.0.3")), print).version == "2.0.3"
    assert installs == []


def test_old_quarto_is_refused_if_named_and_passed_over_if_not(tmp_path, installs):
    old = write_program(tmp_path / "path", "echo 1.4.550")
    with pytest.raises(UserError, match=r"is Quarto 1\.4\.550"):
        find_quarto(str(old), print)
    with pytest.raises(UserError, match="not a Quarto that runs"):
        find_quarto(str(tmp_path / "absent"), print)
    assert find_quarto(None, print).version == install.VERSION


def test_failed_render_gives_quartos_words_without_its_trace(tmp_path):
    script = (
        'test "$1" = --version && echo 1.9.0 && exit\necho "ERROR: bad\n'
        'Stack trace:\n at x"; exit 1'
    )
    quarto = find_quarto(str(write_program(tmp_path, script)), print)
    with pytest.raises(UserError) as failure:
        quarto.render(compose_text(tmp_path, "x"))
    assert str(failure.value) == "Quarto could not make handout.html.\nERROR: bad"
