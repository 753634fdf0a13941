"""Serves a lecture to this machine alone, with a script that reloads it or shows an error."""

import json
import mimetypes
import os
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

_HOST = "127.0.0.1"
_STATE_PATH = "/.state"
_WAITING = b"<!doctype html><title>Preview</title><body><p>Building&hellip;</p></body>"
_SCRIPT = """<script>
setInterval(async () => {
  const state = await fetch("%s").then((reply) => reply.json()).catch(() => null);
  if (!state) return;
  if (state.build !== "%d") return location.reload();
  let box = document.getElementById("preview-error");
  if (!state.error) return box?.remove();
  if (!box) {
    box = document.body.appendChild(document.createElement("pre"));
    box.id = "preview-error";
    box.setAttribute("role", "alert");
    box.style.cssText = "position:fixed;inset:0 0 auto;z-index:9999;margin:0;padding:1.5em;"
      + "max-height:70vh;overflow:auto;white-space:pre-wrap;font:15px/1.5 monospace;"
      + "color:#5c1010;background:#fff1f0;border-bottom:3px solid #b42318";
  }
  if (box.textContent !== state.error) box.textContent = state.error;
}, 300);
</script>"""


class PreviewServer(ThreadingHTTPServer):
    """Serves the last successful build from memory, on the loopback interface."""

    def __init__(self, port: int) -> None:
        super().__init__((_HOST, port), _Handler)
        self.url = f"http://{_HOST}:{self.server_port}/"
        # Replaced together, so that a page never carries another build's number.
        self.current: tuple[int, dict[str, bytes]] = (0, {})
        self.error = ""

    def show(self, documents: list[Path]) -> None:
        """Serve `documents`, and clear the error."""
        directory = os.path.commonpath([path.parent for path in documents])
        files = {
            "/" + path.relative_to(directory).as_posix(): path.read_bytes() for path in documents
        }
        if files != self.current[1]:
            self.current = time.time_ns(), files
        self.error = ""

    def show_error(self, text: str) -> None:
        """Display `text` over the last successful build."""
        self.error = text


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        build, files = self.server.current
        path = unquote(urlsplit(self.path).path)
        # Another site's page could otherwise read the answers, by pointing its name at us.
        if self.headers.get("Host", "").rpartition(":")[0] not in (_HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == _STATE_PATH:
            state = {"build": str(build), "error": self.server.error}
            self._send("state.json", json.dumps(state).encode(), build)
        elif path == "/":
            self._send(*next(iter(files.items()), ("waiting.html", _WAITING)), build)
        elif path in files:
            self._send(path, files[path], build)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, name: str, content: bytes, build: int) -> None:
        if name.endswith(".html"):
            content += (_SCRIPT % (_STATE_PATH, build)).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "text/plain")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The page asks for its state three times a second."""
