"""Compiles each source once, whichever thread or process asks first, and keeps it on disk."""

import contextlib
import ctypes
import fcntl
import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from . import compiler
from .errors import CompileError

log = logging.getLogger("heddle")


class Job(NamedTuple):
    """Something to compile."""

    source: str
    target: str
    title: str  # for the message that says so


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("HEDDLE_CACHE_DIR") or Path(caches, "heddle")).absolute()


def publish(built: Path, library: Path) -> None:
    """Moves a library into the cache in one step, so that nobody ever sees a part of it."""
    contents = built.read_bytes()
    partial = library.with_suffix(f".{os.getpid()}.{threading.get_ident()}.partial")
    with contextlib.suppress(FileNotFoundError):  # The cache is being deleted: `load` tries again.
        library.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(library)


def library_for(job: Job) -> Path:
    """The path of the job's shared library, which is built if need be."""
    library = cache_folder() / f"{compiler.fingerprint(job.source, job.target)}.so"
    if library.exists():
        return library
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        # The system releases the lock if its holder is killed, and the next in line takes over.
        with library.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not library.exists():
                log.warning(
                    "heddle: compiling %s for %s, once, into %s",
                    job.title,
                    job.target,
                    library.parent,
                )
                with tempfile.TemporaryDirectory(prefix="heddle-") as scratch:
                    publish(compiler.build(job.source, job.target, Path(scratch)), library)
    except OSError as error:
        raise CompileError(
            f"heddle: could not compile into {library.parent}, which HEDDLE_CACHE_DIR sets: {error}"
        ) from error
    return library


def load(job: Job) -> ctypes.CDLL:
    while True:
        library = library_for(job)
        try:
            return ctypes.CDLL(str(library))
        except OSError as error:
            if library.exists():
                raise CompileError(f"heddle: {error}: delete it, to compile it again") from error


class Rehearsal(threading.local):
    """The thread's `precompile` block, if it is in one."""

    pool: ThreadPoolExecutor | None = None
    started: dict[Job, Future[Path]]

    def start(self, job: Job) -> None:
        if self.pool and job not in self.started:
            self.started[job] = self.pool.submit(library_for, job)


rehearsal = Rehearsal()


@contextlib.contextmanager
def precompile(jobs: int | None = None) -> Iterator[None]:
    """A block in which this thread's calls are compiled, in parallel, but not run.

    They write nothing, and the outputs that they allocate are zero. The block ends when all are
    compiled, `jobs` at a time: by default, one for each core.
    """
    if rehearsal.pool:  # The outer block waits.
        yield
        return
    pool = ThreadPoolExecutor(jobs or len(os.sched_getaffinity(0)))
    rehearsal.pool, rehearsal.started = pool, {}
    try:
        yield
        for compilation in rehearsal.started.values():
            compilation.result()
    finally:
        rehearsal.pool = None
        pool.shutdown(cancel_futures=True)
