"""Where a dataset's bytes go. A file is written as a hidden draft beside it, and then renamed.

The draft is also the lock. The system drops that with the process, so none is ever stale.
"""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any, Final, cast

from scrapy_htmlplain.datasets.targets import STANDARD_OUTPUT, CannotAppend, Target

_BUFFER_BYTES: Final = 256 * 1024
# File systems allow 255, and our own names add to it.
_MAX_NAME_BYTES: Final = 240
# Controls that a terminal acts on, and overrides of the writing direction.
_TERMINAL_CONTROL: Final = re.compile(
    "\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


class Draft:
    """Write to `open()`, then `finish` and `publish`; or `abandon` at any point."""

    #: The file that is being added to, unless it is missing or empty.
    old: Path | None = None
    _file: IO[bytes]

    def __init__(self, target: Target) -> None:
        self.target = target
        self._compressor: Any = None

    def open(self, after_old: bool = True) -> IO[bytes]:
        """The file to write to, which has the bytes of `old` already if `after_old`."""
        if self.old and after_old:
            with self.old.open("rb") as old:
                shutil.copyfileobj(old, self._file, _BUFFER_BYTES)
        if self.target.compression:
            self._compressor = self.target.compression.writer(self._file)
        return self._compressor or self._file

    def finish(self) -> None:
        if self._compressor:
            is_empty = not self._compressor.tell()
            self._compressor.close()
            if is_empty and self.old:  # Arrow's reader stops at an empty bzip2 stream
                self._file.truncate(self.old.stat().st_size)
        self._file.flush()

    def publish(self) -> None:
        raise NotImplementedError

    def abandon(self, keep: bool) -> Path | None:
        """Leave the target as it was. With `keep`, return where the finished draft is."""
        raise NotImplementedError

    def _close(self) -> None:
        for file in filter(None, (self._compressor, self._file)):
            with suppress(OSError, ValueError):  # what is worth keeping was flushed by `finish`
                file.close()


class _Stream(Draft):
    """What a pipe or a device has been sent cannot be taken back."""

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._is_ours = target.location != STANDARD_OUTPUT
        self._file = Path(target.location).open("ab") if self._is_ours else sys.stdout.buffer  # noqa: SIM115

    def open(self, after_old: bool = True) -> IO[bytes]:
        if not self._file.isatty():
            return super().open()
        if self.target.compression or self.target.format in ("parquet", "pickle", "marshal"):
            raise OSError("it is a terminal, and the format is not text")
        return cast(IO[bytes], _Terminal(self._file))

    def publish(self) -> None:
        if self._is_ours:
            self._close()

    def abandon(self, keep: bool) -> None:
        self.publish()


class _Terminal(BufferedIOBase):
    """Shows controls as escapes, which in JSON mean the same."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="replace")
        self._file.write(_TERMINAL_CONTROL.sub(lambda c: f"\\u{ord(c[0]):04x}", text).encode())
        self._file.flush()
        return len(data)


class FileDraft(Draft):
    def __init__(self, target: Target, path: Path) -> None:
        super().__init__(target)
        self._final = Path(os.path.realpath(path))  # a link stays, and leads to the new file
        if self._final.is_dir() or target.location.endswith(("/", os.sep)):
            raise OSError("it is a folder")
        self.path, self._partial = files_beside(self._final)
        if self._final.exists() and not os.access(self._final, os.W_OK):
            raise OSError("it is read-only")
        with suppress(FileExistsError):  # a file in the way: opening the draft says so better
            self._final.parent.mkdir(parents=True, exist_ok=True)
        self._file = _claim(self.path)
        self._version = _version(self._final)
        if self._version:
            self._take_permissions()
            if target.append and self._final.stat().st_size:
                self.old = self._final

    def finish(self) -> None:
        super().finish()
        os.fsync(self._file.fileno())

    def publish(self) -> None:
        if self.target.append and _version(self._final) != self._version:
            raise CannotAppend("it was changed by another program meanwhile")
        self._rename(self._final)
        if not self.target.append:
            with suppress(OSError):
                self._partial.unlink()  # of an earlier try at what is now done

    def abandon(self, keep: bool) -> Path | None:
        if keep:
            with suppress(OSError):
                self._rename(self._partial)
                return self._partial
            self._close()
            return self.path
        self._release_on_windows()
        with suppress(OSError):
            self.path.unlink()
        self._close()
        return None

    def _rename(self, path: Path) -> None:
        self._release_on_windows()
        self.path.replace(path)
        self._close()
        with suppress(OSError):  # not every system can sync a folder
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _release_on_windows(self) -> None:
        """Windows won't move an open file. Elsewhere the lock is held until it has moved."""
        if sys.platform == "win32":
            self._close()

    def _take_permissions(self) -> None:
        old = self._final.stat()
        if sys.platform != "win32":
            for owner in (-1, old.st_uid):  # anyone may keep the group, only root the owner
                with suppress(OSError):
                    os.fchown(self._file.fileno(), owner, old.st_gid)
        with suppress(OSError):
            self.path.chmod(stat.S_IMODE(old.st_mode))


def files_beside(path: Path) -> tuple[Path, Path]:
    """The names of a file's draft, and of its partial result."""
    folder, whole_name = os.path.split(os.path.realpath(path))
    name = os.fsdecode(os.fsencode(whole_name)[:_MAX_NAME_BYTES])
    return Path(folder, f".{name}.draft"), Path(folder, f"{name}.partial")


def open_draft(target: Target, settings: Mapping[str, Any] | None = None) -> Draft:
    """`settings` are Scrapy's, for the storage of a remote target."""
    if target.is_remote:
        from scrapy_htmlplain.datasets.uploads import RemoteDraft

        return RemoteDraft(target, settings or {})
    return FileDraft(target, target.path) if target.path else _Stream(target)


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def _claim(draft: Path) -> IO[bytes]:
    """Create and lock the draft, in place of any that a killed writer left."""
    while True:
        try:
            file, is_new = draft.open("xb", _BUFFER_BYTES), True
        except FileExistsError:
            if draft.is_symlink():
                draft.unlink()
                continue
            file, is_new = draft.open("ab"), False
        if not _lock(file):
            file.close()
            raise OSError("another run is writing to it")
        # Its last writer may have renamed it between our opening and locking it.
        version = _version(draft)
        if version and version[0] == os.fstat(file.fileno()).st_ino:
            if is_new:
                return file
            if sys.platform == "win32":
                file.close()
            draft.unlink()
        file.close()


def _lock(file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error means a file system without locks, which is no reason to write nothing.
        return error.errno not in (errno.EWOULDBLOCK, errno.EACCES)
    return True
