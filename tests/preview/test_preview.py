import json
import os
import re
import signal
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest


def fetch(url, **headers):
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers), timeout=30) as reply:
        return reply.read().decode()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_preview_rebuilds_after_edits_and_errors(course):
    line = [sys.executable, "-m", "lecturekit", "preview", "marks", "--no-open"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(line, cwd=course.root, **options) as preview:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", preview.stderr.readline())[0]
            wait_until(lambda: "It is" in fetch(url))
            assert "location.reload()" in fetch(url)

            course.edit("reports/marks.qmd", "look.n", "look.nn")
            wait_until(lambda: "marks.qmd:10" in json.loads(fetch(url + ".state"))["error"])
            assert "It is" in fetch(url)

            course.edit("reports/marks.qmd", "look.nn", "look.n")
            course.edit("reports/marks.qmd", "It is", "Of << look.n >>")
            wait_until(lambda: "Of 30" in fetch(url))
            course.edit("data/marks.csv", "1,40,a\n", "")
            wait_until(lambda: "Of 29" in fetch(url))
            assert not json.loads(fetch(url + ".state"))["error"]
            assert not (course.root / "build/site").exists()

            with pytest.raises(HTTPError, match="403"):
                fetch(url, Host="elsewhere.example:80")
        finally:
            os.killpg(preview.pid, signal.SIGINT)
    assert preview.returncode == 0
