# The pane's side of `dinotty cp` out of a pane. It prints a line with the CRC, the size and the
# permissions of the file $1, and then the file. It follows the rules of copy_in.sh.
# shellcheck shell=sh disable=SC2012
set -e
from=$(printf %b "$1")
case $from in "~" | "~"/*) from=$HOME${from#?} ;; [!/]*) from=./$from ;; esac
if ! [ -e "$from" ]; then echo "there is no file $from" >&2; exit 1; fi
if ! [ -f "$from" ]; then echo "$from is not a plain file" >&2; exit 1; fi
sum=$(cksum <"$from")
echo "$sum $(ls -lLd "$from" | sed "s/ .*//; q")"
cat "$from"
