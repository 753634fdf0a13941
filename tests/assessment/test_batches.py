import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from assessments import SPEC, write_assessment

from lecturekit.assessment.batches import run_batches
from lecturekit.errors import UserError

IDS = [str(number) for number in range(1, 9)]


class FakeExporter:
    def __init__(self, directory=None):
        self.directory = directory

    def export_batch(self, ids, on_variant):
        with tempfile.TemporaryDirectory(dir=self.directory):
            for variant_id in ids:
                if variant_id == "invalid":
                    raise UserError("Invalid variant.")
                if variant_id == "killed":
                    os._exit(1)
                on_variant()
                time.sleep(60 if variant_id == "slow" else 0.15)
        return [f"result {variant_id}" for variant_id in ids]


def wait_until(predicate, timeout=60):
    deadline = time.monotonic() + timeout
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def forking(monkeypatch):
    """A spawned worker cannot import this module."""
    if sys.platform != "linux":
        pytest.skip("Workers are forked only on Linux.")
    monkeypatch.setattr("threading.active_count", lambda: 1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_advances_within_batch(forking, jobs):
    counts = []
    results = list(run_batches(FakeExporter(), IDS, jobs, counts.append, can_fork=True))
    assert results == [f"result {variant_id}" for variant_id in IDS]
    assert counts == sorted(counts)
    assert any(0 < count < len(IDS) for count in counts)


@pytest.mark.parametrize(
    ("variant_id", "message"), [("invalid", "Invalid variant"), ("killed", "worker process ended")]
)
def test_failed_batch_stops_other_workers(forking, tmp_path, variant_id, message):
    ids = ["1", variant_id, "slow", "slow"]
    with pytest.raises(UserError, match=message):
        list(run_batches(FakeExporter(tmp_path), ids, 2, lambda _: None, can_fork=True))
    wait_until(lambda: not multiprocessing.active_children(), 20)


def test_interrupt_unwinds_running_batches(forking, tmp_path):
    def interrupt(count):
        if count == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(run_batches(FakeExporter(tmp_path), ["slow"] * 2, 2, interrupt, can_fork=True))
    wait_until(lambda: not multiprocessing.active_children(), 20)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("thread_count", [1, 2], ids=["fork", "spawn"])
@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_workers_write_same_bytes_as_one_process(course, monkeypatch, thread_count):
    write_assessment(course)
    course.assert_success("export", "homework", "--to", "html", "--out", "serial")
    monkeypatch.setattr("threading.active_count", lambda: thread_count)
    course.assert_success("export", "homework", "--to", "html", "--jobs", "2")
    assert course.read_files("build/assessments") == course.read_files("serial/assessments")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_ctrl_c_keeps_previous_export(course):
    write_assessment(course)
    course.assert_success("export", "homework", "--to", "html")
    expected = course.read_files("build")
    course.write("analyses/homework.yml", SPEC.replace("count: 4", "count: 5000"))
    command = [sys.executable, "-m", "lecturekit", "export", "homework", "--jobs=2", "--to=html"]
    with subprocess.Popen(
        command, cwd=course.root, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            assert "of 5,000" in process.stderr.readline()
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            os.killpg(process.pid, signal.SIGINT)
            log = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode and len(workers) == 2
    assert "Traceback" not in log
    assert course.read_files("build") == expected
