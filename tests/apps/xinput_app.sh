#!/bin/sh
# Hold the right Ctrl key to dictate, as XInput2's raw events show it.
set -eu
stdbuf -oL xinput test-xi2 --root | while read -r line; do
  case $line in
    EVENT*) event=$line ;;
    "detail: 105") case $event in *RawKey*) "$(dirname "$0")/toggle.sh" </dev/null ;; esac ;;
  esac
done
