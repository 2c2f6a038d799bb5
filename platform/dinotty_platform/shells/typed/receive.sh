# Run by `sh -c` to take code that must not be echoed or pass through a line editor. It prints the
# request $1, reads lines of escapes up to an empty one, and writes what they stand for.
# shellcheck shell=sh

modes=$(stty -g)
trap 'stty "$modes"' EXIT
trap exit INT
stty -echo icanon
printf %b "$1" >&2
while IFS= read -r line && [ "$line" ]; do
  code=$code$line
  # Without any output, the daemon would take the run to have failed.
  printf . >&2
done
printf %b "$code"
