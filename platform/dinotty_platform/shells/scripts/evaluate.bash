{ __dinotty_start && \builtin :; } >/dev/null 2>&1; \builtin eval -- "$__dinotty_text" && { \builtin :; } >/dev/null 2>&1; { \builtin return; } >/dev/null 2>&1
# Sourced for each job. Sourcing makes `return` work and keeps `exit` and `&` quiet, and eval keeps
# this file's name out of error messages. It is all on line 1, where eval starts counting lines.
# shellcheck shell=bash disable=SC2154
