"""The cache and the compiler, as several processes meet them."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import heddle

PROGRAM = """
import heddle, numpy
x = numpy.full((2, 3), 2, "float32")
print(heddle.gemm("y = matmul(x, w)")(x=x, w=x.T).sum())
"""
X = np.ones((2, 3), np.float32)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("NVCC_PREPEND_FLAGS")  # The precompiled header would hide the real ones.
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path / "cache"


def start():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM], text=True, start_new_session=True, **pipes
    )


def compiled(process):
    """Whether it said that it was compiling. It must give the right result."""
    output, errors = process.communicate(timeout=300)
    assert output == "48.0\n", errors
    return "heddle: compiling `y = matmul(x, w)` on float32 for host" in errors


def test_of_several_processes_one_compiles_and_the_cache_can_be_deleted(cache):
    assert sum(map(compiled, [start() for _ in range(3)])) == 1
    assert not compiled(start())
    shutil.rmtree(cache)
    process = start()
    assert "compiling" in process.stderr.readline()
    shutil.rmtree(cache)  # even in the middle of a compilation
    compiled(process)
    assert not compiled(start())


def test_a_killed_compilation_leaves_no_library_and_holds_nobody_up(cache):
    victim = start()
    assert "compiling" in victim.stderr.readline()
    waiting = start()
    time.sleep(0.3)
    os.killpg(victim.pid, signal.SIGKILL)
    victim.communicate()
    assert not list(cache.glob("*.so"))
    assert compiled(waiting)


def test_another_header_or_compiler_is_compiled_anew(tmp_path, monkeypatch):
    package = shutil.copytree(Path(heddle.__file__).parent, tmp_path / "site/heddle")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    assert compiled(start())
    with (package / "include/heddle/backends/host/host.hpp").open("a") as header:
        header.write("// changed\n")
    assert compiled(start())
    wrapper = tmp_path / "g++"
    wrapper.write_text('#!/bin/sh\nexec g++ "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("NVCC_CCBIN", str(wrapper))
    assert compiled(start())


def test_precompiling_is_parallel_and_runs_nothing(cache, caplog):
    first, second = heddle.gemm("y = matmul(x, w)"), heddle.gemm("y = -matmul(x, w)")
    y = np.full((2, 2), 7, np.float32)
    with heddle.precompile(jobs=2):
        assert not first(x=X, w=X.T).any()
        second(x=X, w=X.T, y=y)
    assert (y == 7).all()
    libraries = list(cache.glob("*.so"))
    assert len(libraries) == len(caplog.records) == 2
    last_start = max(record.created for record in caplog.records)
    assert last_start < min(library.stat().st_mtime for library in libraries)
    assert (first(x=X, w=X.T) == 3).all() and (second(x=X, w=X.T) == -3).all()
    assert len(caplog.records) == 2


def failure():
    with pytest.raises(heddle.CompileError) as raised, heddle.precompile():
        heddle.gemm("y = matmul(x, w)")(x=X, w=X.T)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_missing_nvcc_gets_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    assert failure().startswith("heddle: nvcc was not found: install the CUDA toolkit")


def test_a_missing_boost_gets_one_sentence(tmp_path, monkeypatch):
    # A system whose /usr/include has everything else.
    include = tmp_path / "root/usr/include"
    include.mkdir(parents=True)
    for entry in Path("/usr/include").iterdir():
        if entry.name != "boost":
            (include / entry.name).symlink_to(entry)
    monkeypatch.delenv("CPATH", raising=False)
    monkeypatch.setenv("NVCC_APPEND_FLAGS", f"-Xcompiler=--sysroot={tmp_path}/root")
    assert failure().startswith("heddle: Boost's headers were not found: install them")


def test_a_cache_that_cannot_be_made_is_named(cache):
    cache.write_text("a file")
    assert f"{cache}, which HEDDLE_CACHE_DIR sets" in failure()


def test_a_damaged_library_is_named(cache):
    assert compiled(start())
    [library] = cache.glob("*.so")
    library.write_bytes(b"")
    with pytest.raises(heddle.CompileError, match=f"{library}.*delete it"):
        heddle.gemm("y = matmul(x, w)")(x=X, w=X.T)
