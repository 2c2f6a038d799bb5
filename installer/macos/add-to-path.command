#!/bin/sh
# Links the `dinotty` command into /usr/local/bin, which is on PATH and needs an administrator.
set -eu

for app in /Applications/Dinotty.app "$HOME/Applications/Dinotty.app"; do
    if [ -d "$app" ]; then
        sudo mkdir -p /usr/local/bin
        sudo ln -sfn "$app/Contents/MacOS/dinotty" /usr/local/bin/dinotty
        echo "The dinotty command is now on your PATH."
        exit
    fi
done
echo "Drag Dinotty to Applications first." >&2
exit 1
