"""Builds a C++ file into a shared library, and puts the compiler's errors into few words."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from .errors import CompileError

PACKAGE = Path(__file__).parent
HOST = "host"
"""The target without a GPU. The others are architectures, such as "sm_90a"."""

# The variables that change what nvcc builds.
SETTINGS = ("NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH")


def target_for(capability: int) -> str:
    """Hopper's own instructions need the `a`."""
    return "sm_90a" if capability == 90 else f"sm_{capability}"


def find_nvcc() -> str:
    home = os.environ.get("CUDA_HOME")
    folders = f"{home}/bin" if home else f"{os.environ.get('PATH', '')}:/usr/local/cuda/bin"
    if nvcc := shutil.which("nvcc", path=folders):
        return nvcc
    raise CompileError(
        "heddle: nvcc was not found: install the CUDA toolkit, 12.5 or later, and set CUDA_HOME to "
        "its folder"
    )


def find_host_compiler() -> str:
    name = os.environ.get("NVCC_CCBIN") or "g++"
    if compiler := shutil.which(f"{name}/g++" if os.path.isdir(name) else name):
        return compiler
    raise CompileError(f"heddle: {name} was not found: install g++, or set NVCC_CCBIN to its path")


def flags_for(target: str) -> list[str]:
    flags = ["-std=c++20", "-O2", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden"]
    if target == HOST:  # nvcc only hands the file to g++, with the folders of CUDA's headers.
        return [*flags, "-x=c++", "-cudart=none", "-Xcompiler=-ftree-vectorize"]
    return [*flags, "-x=cu", f"-gencode=arch={target.replace('sm', 'compute')},code={target}"]


@functools.cache
def digest_of_headers() -> str:
    digest = hashlib.sha256((PACKAGE / "bridge.hpp").read_bytes())
    for folder, folders, files in os.walk(PACKAGE / "include", followlinks=True):
        folders.sort()
        for file in sorted(files):
            digest.update(Path(folder, file).read_bytes())
    return digest.hexdigest()


def fingerprint(source: str, target: str) -> str:
    """A name for all that decides what is built. The compilers are known by their files, since
    running them to ask takes longer than loading the result."""
    compilers = [Path(each).resolve() for each in (find_nvcc(), find_host_compiler())]
    identities = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in compilers]
    settings = [os.environ.get(name) for name in SETTINGS]
    everything = (source, flags_for(target), digest_of_headers(), identities, settings)
    return hashlib.sha256(repr(everything).encode()).hexdigest()[:32]


def complaint_in(log: str) -> str:
    if re.search(r"boost/\S+: No such file", log):
        return (
            "heddle: Boost's headers were not found: install them, as by "
            "`apt install libboost-dev`, or add their folder to CPATH"
        )
    # nvcc and g++ each have their own words for a name that is unknown.
    if unknown := re.search(r"""has no member "(\w+)"|'(\w+)' is not a member of 'heddle'""", log):
        return f"heddle: `{unknown[1] or unknown[2]}` is no word of the language"
    if rule := re.search(r'error\b.*?(heddle: .*?)"?$', log, re.MULTILINE):
        return rule[1]
    error = re.search(r"\berror\b.*", log)
    words = (
        re.sub(r"heddle::detail.*", "...", error[0]) if error else log.strip()
    )  # Types are long.
    return f"heddle: the description does not compile: {words}"


def build(source: str, target: str, folder: Path) -> Path:
    """Builds the library in that folder, and returns its path."""
    file, library = folder / "description.cu", folder / "description.so"
    file.write_text(source)
    result = subprocess.run(
        [
            find_nvcc(),
            *flags_for(target),
            f"-I{PACKAGE}",
            f"-I{PACKAGE}/include",
            file,
            "-o",
            library,
        ],
        env=os.environ | {"LC_ALL": "C"},  # so that errors are in the words that are looked for
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode != 0:
        raise CompileError(complaint_in(result.stdout), result.stdout)
    return library
