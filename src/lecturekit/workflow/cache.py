"""Finished work, stored under a hash of its inputs and signed with a per-user secret."""

import functools
import hashlib
import hmac
import os
import pickle
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

CACHE_DIRECTORY = ".cache"
MAX_BYTES = 1_000_000_000
_DIGEST_BYTES = 32
# The directory may hold the user's files too, so ours have a name that nothing else uses.
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.lecturekit")
_LEGACY_ENTRY_NAME = re.compile(r"[0-9a-f]{64}")


class Cache:
    """Pickled values by key. An entry that this user did not sign is never unpickled.

    Args:
        out: The output directory. With None, nothing is stored.
    """

    def __init__(self, out: Path | None) -> None:
        directory = out / CACHE_DIRECTORY if out else None
        # A link could point into the site, and entries hold answers and unshared data.
        self.directory = None if directory is None or is_link(directory) else directory

    def get(self, key: str | None) -> Any:
        """Return the value of `key`, or None if its entry is absent, damaged or foreign."""
        if self.directory is None or key is None:
            return None
        path = self.directory / _get_entry_name(key)
        entry = _read_regular_file(path)
        signature, content = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
        if not content or not hmac.compare_digest(signature, _sign_entry(key, content)):
            return None
        with suppress(OSError):
            os.utime(path)
        return pickle.loads(content)

    def put(self, key: str | None, value: object) -> None:
        """Store `value` under `key`. A failed write only causes a later cache miss."""
        if self.directory is not None and key is not None:
            content = pickle.dumps(value, protocol=pickle.HIGHEST_PROTOCOL)
            with suppress(OSError):
                path = self.directory / _get_entry_name(key)
                _write_private_file(path, _sign_entry(key, content) + content)

    def trim(self) -> None:
        """Delete the entries of version 0.1.0, and the least recently used over `MAX_BYTES`."""
        entries = []
        for path in self.directory.glob("*") if self.directory else ():
            # Another build may be renaming or trimming the same files.
            with suppress(OSError):
                if _ENTRY_NAME.fullmatch(path.name):
                    status = path.lstat()
                    entries.append((status.st_mtime, status.st_size, path))
                elif read_legacy_entry(path):
                    path.unlink()
        total_bytes = 0
        for _, size, path in sorted(entries, reverse=True):
            total_bytes += size
            if total_bytes > MAX_BYTES:
                with suppress(OSError):
                    path.unlink()


def is_link(path: Path) -> bool:
    """Return whether `path` is a symbolic link or a Windows junction."""
    return path.is_symlink() or path.is_junction()


def read_legacy_entry(path: Path) -> bytes:
    """Return the raw pickle at `path` if version 0.1.0 wrote it, and otherwise no bytes."""
    entry = _read_regular_file(path) if _LEGACY_ENTRY_NAME.fullmatch(path.name) else b""
    checksum, content = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
    return content if checksum == hashlib.sha256(path.name.encode() + content).digest() else b""


def _get_entry_name(key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()}.lecturekit"


def _sign_entry(key: str, content: bytes) -> bytes:
    signature = hmac.new(_load_secret(), _get_entry_name(key).encode(), "sha256")
    signature.update(content)
    return signature.digest()


@functools.cache
def _load_secret() -> bytes:
    """If the secret cannot be stored, entries are valid only within this process."""
    path = user_cache_path("lecturekit") / "cache-secret"
    secret = _read_regular_file(path)
    if len(secret) != _DIGEST_BYTES:
        secret = os.urandom(_DIGEST_BYTES)
        with suppress(OSError):
            _write_private_file(path, secret)
    return secret


def _read_regular_file(path: Path) -> bytes:
    with suppress(OSError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_BYTES:
            return path.read_bytes()
    return b""


def _write_private_file(path: Path, content: bytes) -> None:
    """Atomic. The temporary file is named as an entry, so `trim` deletes an abandoned one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(_get_entry_name(os.urandom(16).hex()))
    try:
        temporary.touch(mode=0o600, exist_ok=False)
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
