#!/bin/sh
# Puts the program in this folder on PATH and in the applications menu, for this user alone.
# The folder must then stay where it is. `install.sh --remove` undoes this, and keeps your data.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/dinotty
entry=$data/applications/dinotty.desktop
icon=$data/icons/hicolor/512x512/apps/dinotty.png

if [ -e "$link" ] && [ ! -L "$link" ]; then
    echo "$link is another installation's file; remove it first" >&2
    exit 1
fi

if [ "${1-}" = --remove ]; then
    rm -f "$link" "$entry" "$icon" "${XDG_CONFIG_HOME:-$HOME/.config}/autostart/dinotty.desktop"
    exit
fi

mkdir -p "${link%/*}" "${entry%/*}" "${icon%/*}"
ln -sfn "$here/dinotty" "$link"
cp "$here/_internal/dinotty.png" "$icon"
# A desktop's own PATH may lack ~/.local/bin, so the entry names the program in full.
quoted=$(printf %s "$here/dinotty" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/dinotty.desktop"
    printf 'Exec="%s"\n' "$quoted"
} > "$entry"
echo "Installed $link, and Dinotty in the applications menu."
