#!/usr/bin/env bash
# Runs the xGEMM part of netlib's level-3 tester on a shim. Usage: netlib.sh s|d|c|z TESTER SHIM
set -euo pipefail
routine=${1^^}GEMM
tester=$(realpath "$2")
shim=$(realpath "$3")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

case $1 in
  s | d) alphas='0.0 1.0 0.7' betas='0.0 1.0 1.3' ;;
  c | z) alphas='(0.0,0.0) (1.0,0.0) (0.7,-0.9)' betas='(0.0,0.0) (1.0,0.0) (1.3,-1.1)' ;;
esac

# The threshold and the scalars are netlib's; the sizes go further than its 9. The tester adds 1 to a
# size to make its leading dimension, so 7, 31 and 63 reach the aligned kernels.
LD_PRELOAD=$shim "$tester" >log <<INPUT
'summary'          summary file
7                  its unit
'snapshots'        snapshot file
-1                 no snapshots
F                  do not rewind them
F                  do not stop at a failure
T                  test the error exits
16.0               largest error, in units of the last place
7                  sizes
0 1 2 7 16 31 63
3                  alphas
$alphas
3                  betas
$betas
$routine  T
INPUT

cat log summary
grep -q "$routine  is Heddle's" log # or the tester has just tested netlib's own
grep -q "$routine  PASSED THE TESTS OF ERROR-EXITS" summary
grep -q "$routine  PASSED THE COMPUTATIONAL TESTS" summary
