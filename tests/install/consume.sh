#!/usr/bin/env bash
# Builds and runs the first example outside the checkout, as a user of Heddle would.
# Usage: consume.sh WAY, one of the cases below, with $CMAKE, $CPACK and $CUDACXX naming the tools.
set -euo pipefail

source_dir=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir consumer
cp "$source_dir"/examples/{linear.cu,support.hpp} consumer

# Turing's PTX is the quickest to build, and runs on every later GPU.
architecture=75

configure_heddle() {
  "$CMAKE" -S "$source_dir" -B heddle --preset headers
}

# An install must hold every header of the checkout, and no link that could dangle.
check_prefix() {
  diff -r "$source_dir/include" "$1/include"
  if find "$1" -type l | grep .; then
    echo "The install holds the links above." >&2
    exit 1
  fi
}

# build_consumer FOLDER CMAKE_OPTION...
build_consumer() {
  cp "$source_dir/tests/install/$1/CMakeLists.txt" consumer
  "$CMAKE" -S consumer -B consumer/build -DCMAKE_CUDA_ARCHITECTURES=$architecture-virtual "${@:2}"
  "$CMAKE" --build consumer/build
  consumer/build/linear
}

case $1 in
  install)
    configure_heddle
    "$CMAKE" --install heddle --prefix prefix
    rm -r heddle
    check_prefix prefix
    build_consumer find_package -DCMAKE_PREFIX_PATH="$scratch/prefix"
    ;;
  cpack)
    configure_heddle
    "$CPACK" --config heddle/CPackConfig.cmake -B archive
    mkdir unpacked
    tar -xf archive/heddle-*.tar.gz -C unpacked --strip-components=1
    # The same files as an install, which is tested above.
    "$CMAKE" --install heddle --prefix prefix
    diff -r --no-dereference prefix unpacked
    ;;
  fetch_content)
    # A repository of the working tree, and only of what a consumer may need from it.
    git init --quiet --initial-branch=main repository
    cp -a "$source_dir"/{CMakeLists.txt,cmake,include,dsl,backends} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test commit --quiet --message=Heddle
    build_consumer fetch_content -DHEDDLE_URL="file://$scratch/repository"
    ;;
  nvcc)
    "$CUDACXX" -std=c++20 -arch=compute_$architecture -I "$source_dir/include" consumer/linear.cu -o linear
    ./linear
    ;;
  no_tests)
    "$CMAKE" -S "$source_dir" -B heddle -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON \
      -DHEDDLE_BUILD_EXAMPLES=OFF -DHEDDLE_BUILD_BENCHMARKS=OFF
    test ! -e heddle/tests
    ;;
  toolkit)
    configure_heddle
    "$CMAKE" --install heddle --prefix prefix
    plain=("$CMAKE" -S "$source_dir/tests/install/plain_cpp" -DCMAKE_PREFIX_PATH="$scratch/prefix")
    "${plain[@]}" -B plain -DCUDAToolkit_ROOT="$(dirname "$CUDACXX")/.."
    "$CMAKE" --build plain
    plain/plain
    "${plain[@]}" -B old -DCMAKE_MODULE_PATH="$source_dir/tests/install/old_toolkit" 2>log && exit 1
    tr -s ' \n' ' ' <log | grep 'version "12.4", but required is at least "12.5"'
    ;;
  *)
    echo "consume.sh: unknown way '$1'" >&2
    exit 2
    ;;
esac
