# Run by `sh -c` to take code that must not be echoed or pass through a line editor. It prints the
# request $1, reads a number and so many lines of escapes, and writes what they stand for.
# shellcheck shell=sh

PATH=$PATH:/usr/bin:/bin
modes=$(stty -g)
trap 'stty "$modes"' EXIT
trap exit INT
stty -echo icanon
printf %b "$1" >&2
read -r count
printf %b "$(head -n "$count" | tr -d "\n")"
