"""All tests of a run share one new cache, so each description is compiled once, and really is."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from heddle import compiler

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    os.environ.setdefault("HEDDLE_CACHE_DIR", str(folder / "heddle"))
    # Inductor's cache does not know when an operator's backward pass has changed.
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder / "inductor")
    os.environ["PYTHONPATH"] = str(ROOT / "python")


@pytest.fixture(scope="session", autouse=True)
def precompiled_header(tmp_path_factory):
    """To read the library's headers is about half of each build for `host`, so it is done once."""
    folder, package = tmp_path_factory.mktemp("precompiled"), compiler.PACKAGE
    flags = [*compiler.flags_for(compiler.HOST), "-c", "-Xcompiler=-xc++-header,-w"]
    files = [f"-I{package}/include", package / "bridge.hpp", "-o", folder / "bridge.hpp.gch"]
    subprocess.run([compiler.find_nvcc(), *flags, *files], check=True)
    os.environ["NVCC_PREPEND_FLAGS"] = f"-I{folder} {os.environ.get('NVCC_PREPEND_FLAGS', '')}"
    yield
    shutil.rmtree(folder)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(autouse=True)
def reproducible():
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
        torch.compiler.reset()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("no GPU")


def pytest_sessionfinish(session, exitstatus):
    """CTest reports a run in which everything was skipped as skipped, by this status."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = 77
