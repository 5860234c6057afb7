# shellcheck shell=bash
# Sourced by the other scripts: moves to the top of the checkout and defines their installers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The CUDA toolkit's installers leave nvcc off the PATH.
export PATH="$PATH:${CUDA_HOME:-/usr/local/cuda}/bin"

# The CMake preset that is tested and linted.
preset=${HEDDLE_PRESET:-default}

fail() {
  echo "$0: $*" >&2
  exit 1
}

# apt_install PACKAGE...: installs the Debian packages that are missing, and says which.
apt_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# conda_install NAME SPEC...: installs conda-forge packages in .tools/NAME, unless they are there.
conda_install() {
  local prefix="$PWD/.tools/$1"
  shift
  [[ "$(cat "$prefix/specs" 2>/dev/null)" != "$*" ]] || return 0
  command -v micromamba >/dev/null || fail "needs micromamba, to install from conda-forge: $*"
  echo "Installing from conda-forge in $prefix: $*"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
  echo "$*" >"$prefix/specs"
}

install_build_tools() {
  command -v nvcc >/dev/null || fail "nvcc was not found: install the CUDA toolkit, or set CUDA_HOME"
  apt_install g++ cmake ninja-build libboost-dev
}

install_lint_tools() {
  conda_install lint clang-tools=22 clang-22 ruff=0.16
}

# What the Python package is tested with. The package itself needs none of it.
install_python() {
  conda_install python python=3.12 'pytorch=2.10=cpu_generic*' 'numpy>=2.1' transformers=5 pytest \
    pip hatchling mypy
}
