import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lecturekit.errors import UserError
from lecturekit.render import install

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the fake executables are shell scripts")
EXECUTABLES = ["quarto", "deno", "pandoc", "esbuild", "typst", "sass"]


def create_packages(root, exit_status=0):
    (root / "share/quarto").mkdir(parents=True)
    (root / "bin").mkdir()
    for name in EXECUTABLES:
        (root / "bin" / name).write_text(f"#!/bin/sh\nexit {exit_status}\n")
        (root / "bin" / name).chmod(0o755)


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    cache_directory = tmp_path / "Zoë O'Neil (staff)" / "cache"
    monkeypatch.setattr(install, "user_cache_path", lambda name: cache_directory)
    return cache_directory / f"quarto-{install.VERSION}"


@pytest.fixture
def downloads(monkeypatch):
    prefixes = []

    def download_packages(prefix):
        prefixes.append(prefix)
        create_packages(prefix)

    monkeypatch.setattr(install, "_download_packages", download_packages)
    return prefixes


@pytest.mark.parametrize("subdirectory", ["", "Library"], ids=["posix", "windows"])
def test_environment_names_installed_files(prefix, monkeypatch, subdirectory):
    root = prefix / subdirectory
    monkeypatch.setattr(install, "_download_packages", lambda prefix: create_packages(root))
    program, environment = install.install_quarto(print)
    assert program == root / "bin/quarto"
    assert environment["QUARTO_PANDOC"] == str(root / "bin/pandoc")
    assert environment["QUARTO_DENO"] == str(root / "bin/deno")
    assert environment["QUARTO_SHARE_PATH"] == str(root / "share/quarto")


def test_receipt_without_variables_needs_no_download(prefix, downloads):
    create_packages(prefix)
    (prefix / "lecturekit.json").write_text(json.dumps({"CONDA_PREFIX": str(prefix)}))
    _, environment = install.install_quarto(print)
    assert environment["QUARTO_PANDOC"] == str(prefix / "bin/pandoc")
    assert downloads == []


@pytest.mark.parametrize("name", EXECUTABLES)
def test_missing_executable_is_reinstalled(prefix, downloads, name):
    install.install_quarto(print)
    (prefix / "bin" / name).unlink()
    install.install_quarto(print)
    assert len(downloads) == 2
    assert (prefix / "bin" / name).is_file()


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (lambda prefix: prefix.mkdir(), "no executable quarto"),
        (lambda prefix: create_packages(prefix, exit_status=3), "exited with status 3"),
    ],
)
def test_incomplete_install_gets_no_receipt(prefix, monkeypatch, download, cause):
    monkeypatch.setattr(install, "_download_packages", download)
    with pytest.raises(UserError, match=cause):
        install.install_quarto(print)
    assert not (prefix / "lecturekit.json").exists()


def test_concurrent_calls_replace_interrupted_install_once(prefix, downloads):
    create_packages(prefix)
    (prefix / "partial").touch()
    messages = []
    with ThreadPoolExecutor(3) as executor:
        list(executor.map(install.install_quarto, [messages.append] * 3))
    assert len(downloads) == len(messages) == 1
    assert not (prefix / "partial").exists()


def test_unwritable_cache_gives_manual_instructions(prefix, downloads):
    prefix.parents[1].write_text("A file, not a directory.")
    with pytest.raises(UserError, match=r"(?s)could not be installed.*quarto\.org"):
        install.install_quarto(print)


@pytest.mark.slow
def test_quarto_renders_from_cache_path_with_space(prefix, tmp_path):
    program, environment = install.install_quarto(print)
    assert Path(environment["QUARTO_DENO_DOM"]).is_file()
    (tmp_path / "page.qmd").write_text("---\ntitle: Test\n---\n\nMean $x$.\n")
    subprocess.run(
        [program, "render", "page.qmd", "--to", "html,typst"],
        cwd=tmp_path,
        env=os.environ | environment,
        check=True,
    )
    assert "Mean" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert (tmp_path / "page.pdf").read_bytes().startswith(b"%PDF")
