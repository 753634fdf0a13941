"""`lecturekit preview`: rebuilds one lecture whenever a file that it depends on is saved."""

import threading
import time
import traceback
import webbrowser
from contextlib import suppress
from pathlib import Path

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.preview.server import PreviewServer
from lecturekit.spec.directories import COURSE_FILE
from lecturekit.spec.library import Course
from lecturekit.workflow.build_cache import BuildCache
from lecturekit.workflow.cache import is_link
from lecturekit.workflow.fingerprint import get_change_time
from lecturekit.workflow.pipeline import rebuild_documents
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import Request

_POLL_SECONDS = 0.2
# A build that fails has not said all that it would read, and a `python` step never does.
_ALWAYS_WATCHED = ("config/**/*", "analyses/**/*", "reports/**/*", "data/*", "*.py", "*/*.py")


def serve_preview(request: Request, progress: Progress, *, port: int, browse: bool) -> None:
    """Serve and rebuild the lecture of `request` until interrupted.

    Raises:
        UserError: The lecture is unknown, `port` is unavailable or the directory is a link.
    """
    # A directory of its own, so that half-written text never reaches the site.
    request = request._replace(out=request.out / "preview")
    if is_link(request.out):
        raise UserError(
            f"{format_path(request.out)} is a link, and lecturekit does not write through links.",
            "Delete it, or choose another directory with --out.",
        )
    Course.load(request.root).find_analysis(request.targets[0])
    try:
        server = PreviewServer(port)
    except OSError as error:
        message = f"Port {port} cannot be used: {error.strerror}."
        raise UserError(message, "Leave out --port to take a free one.") from None
    with server, suppress(KeyboardInterrupt):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        progress.log_message(f"Previewing at {server.url} (Ctrl-C stops)")
        if browse:
            webbrowser.open(server.url)
        inputs = {request.root / COURSE_FILE}
        while True:
            start_time_ns = time.time_ns()
            seen = _get_change_times(request.root, inputs)
            inputs |= _rebuild_preview(request, server, progress)
            # A file first met in this build counts as seen only if it is older than the build.
            now = _get_change_times(request.root, inputs)
            seen = {p: t for p, t in now.items() if t < start_time_ns} | seen
            while _get_change_times(request.root, inputs) == seen:
                time.sleep(_POLL_SECONDS)


def _rebuild_preview(request: Request, server: PreviewServer, progress: Progress) -> set[Path]:
    course = None
    try:
        course = Course.load(request.root)
        built = rebuild_documents(course, request, BuildCache(request), progress, is_preview=True)
    except Exception as error:
        text = str(error) if isinstance(error, UserError) else traceback.format_exc()
        server.show_error(text)
        progress.log_message(text)
    else:
        server.show(built.documents)
        progress.log_message(f"Built at {time.strftime('%H:%M:%S')}")
    return course.inputs if course else set()


def _get_change_times(root: Path, inputs: set[Path]) -> dict[Path, int]:
    paths = inputs.union(*(root.glob(pattern) for pattern in _ALWAYS_WATCHED))
    return {path: get_change_time(path) for path in paths}
