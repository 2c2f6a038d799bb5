# The pane's side of `dinotty cp` into a pane. Standard input becomes the file $1, or the file $2 in
# the folder $1, if `cksum` prints $3 for it. $4 is the mode of a new file. verbs/copy.py joins these
# lines with semicolons, and they may have neither a single quote nor two backslashes in a row.
# shellcheck shell=sh disable=SC2012,SC2064
set -e
to=$(printf %b "$1") mask=$(umask)
case $to in "~" | "~"/*) to=$HOME${to#?} ;; [!/]*) to=./$to ;; esac
if [ -d "$to" ]; then to=$to/$(printf %b "$2"); fi
if [ -h "$to" ]; then to=$(readlink -f "$to"); fi
if [ -e "$to" ] && ! [ -f "$to" ]; then echo "$to is not a plain file" >&2; exit 1; fi
if [ -e "$to" ] && ! [ -w "$to" ]; then echo "$to is read-only" >&2; exit 1; fi
if ! [ -d "${to%/*}/" ]; then echo "there is no folder ${to%/*}" >&2; exit 1; fi
part=${to%/*}/.dinotty-$$.part mode=$(printf %o $((0$4 & ~0$mask)))
trap "trap \"\" HUP INT TERM; rm -f \"\$part\"" EXIT
trap "exit 130" HUP INT PIPE TERM
umask 077
set -C
cat >"$part"
if [ "$(cksum <"$part" | tr -s "\t" " ")" != "$3" ]; then echo "the copy differs from the original" >&2; exit 1; fi
if [ -e "$to" ]; then mode=$(ls -ld "$to" | sed "s/^.\(...\)\(...\)\(...\).*/u=\1,g=\2,o=\3/; y/st/xx/; s/[-ST]//g; q"); fi
chmod "$mode" "$part"
mv -f "$part" "$to"
