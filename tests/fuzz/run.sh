#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER brief|SECONDS [TARGET...]
# A brief run starts afresh from a fixed seed. A timed one goes on from the corpus that the last one left.
set -euo pipefail
seeds=$(dirname "$(readlink -f "$0")")/seeds
build=$(readlink -f "$1")
length=$2
shift 2
(($#)) || mapfile -t all < <(ls "$seeds")
targets=("${@:-${all[@]}}")

fuzz() {
  local target=$1 corpus=$build/corpus/$1 log=$build/findings/$1.log extent=(-max_total_time="$length")
  if [[ $length == brief ]]; then
    corpus=$build/brief/$target
    extent=(-seed=1 -runs=1000 -reload=0)
    rm -rf "$corpus"
  fi
  mkdir -p "$corpus"
  if G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1 "$build/tests/bin/fuzz" --target="$target" \
    "${extent[@]}" -print_funcs=0 -max_len=8192 -timeout=60 -artifact_prefix="$build/findings/$target-" \
    "$corpus" "$seeds/$target" >"$log" 2>&1; then
    echo "fuzz $target: $(grep -a '^Done' "$log")"
  else
    printf '%s\nfuzz %s: FAILED; see %s\n' "$(grep -av '^#[0-9]' "$log" | tail -n 60)" "$target" "$log"
    return 1
  fi
}

for target in "${targets[@]}"; do
  if [[ ! -d $seeds/$target ]]; then
    echo "There is no fuzz target $target; choose from: $(cd "$seeds" && echo *)" >&2
    exit 2
  fi
done
mkdir -p "$build/findings"
export -f fuzz
export seeds build length
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$0"' || exit 1
