# The file that each run sources. Sourcing makes `return` work and keeps `&` quiet, and eval keeps the
# file's name out of errors. It is installed without these comments, as eval counts lines from its own.
# shellcheck shell=bash disable=SC1001,SC2086,SC2154
{ __dinotty_start && for _ in; do :; done; } >/dev/null 2>&1; \builtin eval -- "$__dinotty_text" ${0:0:__dinotty_clear} && for _ in; do :; done
