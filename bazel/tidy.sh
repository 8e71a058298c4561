#!/usr/bin/env bash
# Runs clang-tidy once over the sources of a target, and creates STAMP if it finds nothing.
# usage: tidy.sh STAMP CONFIG SOURCE... -- COMPILER_FLAG...
#
# The sources are pasted into one file rather than included from it: unused constants, aliases and
# using-declarations are only found in the main file.
set -euo pipefail
stamp=$1 config=$2 unit=$1.cc sources=()
for ((first = 3; first <= $#; first++)); do
  [[ ${!first} != -- ]] || break
  sources+=("${!first}")
done

# Turns each place in the pasted file back into a place in a source.
restore_places() {
  awk -F: -v OFS=: -v unit="$unit" '
    !isReport { place[NR] = FILENAME ":" FNR; next }
    index($1, unit) && $2 in place { $2 = place[$2]; print substr($0, length($1) + 2); next }
    { print }' "${sources[@]}" isReport=1 -
}

trap 'rm -f "$unit"' EXIT
awk 1 "${sources[@]}" >"$unit"
clang-tidy-22 --quiet --config-file="$config" "$unit" "${@:first}" \
  -iquote "$(dirname "${sources[0]}")" | restore_places
touch "$stamp"
