# Carries a piped run's streams over the terminal. It runs beside the shell, by `sh -c`:
#
#   start SHELL_PID TAG [input]   makes a folder with `in`, `o` and `e`, and prints its path
#   finish FOLDER MODES           waits until the relay is done with the terminal, and resets that
#
# pipes/relayed.py is the other side, and describes the frames. Whatever still has to use the
# terminal holds the FIFO `busy` open, as descriptor 4. The FIFO `lock`, descriptor 8, holds a line
# while nobody writes a frame.
# shellcheck shell=sh disable=SC2059,SC2094,SC2317

trap '' INT QUIT
export LC_ALL=C
IFS=
# The POSIX tools are found even if the shell's PATH lacks them.
base64=$(command -v base64)
PATH=$PATH:/usr/bin:/bin

# dd makes one write of the frame, so that no other program's output comes within it.
send() {
  read -r _ <&8
  printf '\033]5133;%s;%s;%s;%s\033\134' "$tag" "$1" ${#2} "$2" | dd ibs=1048576 obs=4194304 >/dev/tty
  echo >&8
}

# One read takes all that the FIFO holds.
forward() {
  send "$1" "$(dd bs=1048576 count=1 | encode)"
}

mark_end() {
  printf '\377%s\377' "$tag" 1<>"$folder/$1"
}

# The last read begins after the run has ended, and the end marker keeps it from blocking. What
# background jobs write later is dropped.
pump() {
  exec 5<>"$folder/$1" <"$folder/$1"
  while [ -e "$folder/running" ]; do forward "$1"; done
  mark_end "$1" &
  forward "$1"
  exec cat 4>&- 5>&- 8>&-
}

nap() {
  sleep 0.1 || sleep 1
}

# Sets $piece to the daemon's answer, which is whole in memory before the command gets any of it.
# So the terminal is free for Ctrl-C while the command is slow to read.
ask() {
  [ -e "$folder/running" ] || return
  send ask
  read -r size
  case $size in
    "$tag") exec 3>&- ;;
    '' | *[!0-9]*) send cut ;;
    *)
      piece=$(head -n 1)
      [ ${#piece} = "$size" ] && return
      send cut ;;
  esac
  stty icanon
  return 1
}

# Only the daemon's word closes the command's input. After any other answer it stays open.
feed() {
  exec 4>&- </dev/tty 3>"$folder/in"
  while ask 4<>"$folder/busy" && decode >&3; do :; done
  # On Linux /dev/stdin opens the FIFO anew, which waits for a writer.
  while [ -p "$folder/in" ]; do
    : <>"$folder/in"
    nap
  done </dev/null
}

# Ends the relay if the shell goes away without finishing it.
watch_shell() {
  trap 'rm -rf "$folder"; exit' HUP
  exec 4>&- 8>&-
  while [ -d "$folder" ] && kill -0 "$1"; do sleep 1; done
  [ ! -d "$folder" ] || kill -HUP 0
}

start() {
  tag=$2
  for folder in "${TMPDIR:-/tmp}" /tmp /dev/shm "$HOME" "$PWD"; do
    folder=$folder/.dinotty-$tag
    mkdir -m 700 "$folder" && break
  done
  if ! (cd "$folder" && mkfifo o e busy lock running ${3:+in}); then
    rm -rf "$folder"
    printf '\033]5133;%s;failed;0;\033\134' "$tag" >/dev/tty
    exit 1
  fi
  printf %s "$folder"
  exec >/dev/null 4<>"$folder/busy" 8<>"$folder/lock"
  echo >&8
  # An echo could come within a frame, and Ctrl-C is not to discard a part of one.
  stty -echo noflsh -tostop </dev/tty
  if [ "$base64" ] && [ "$(echo YQ== | base64 -d)" = a ]; then
    if base64 -w 0 </dev/null; then encode() { base64 -w 0; }; else encode() { base64; }; fi
    decode() { printf %s "$piece" | base64 -d; }
    send ready base64
  else
    encode() { od -An -v -tx1; }
    decode() { (printf "$piece"); }
    send ready posix
  fi
  pump o &
  pump e &
  watch_shell "$1" &
  if [ "$3" ]; then
    stty -icanon min 1 time 0 susp undef </dev/tty
    feed &
  else
    ln -s /dev/null "$folder/in"
  fi
}

finish() {
  folder=$1 tag=${1##*-}
  # Opened for writing too at first, so that the opening does not wait.
  exec 8<>"$folder/lock" 4<>"$folder/busy" <"$folder/busy" 4>&-
  rm "$folder/running"
  send 'done'
  mark_end o
  mark_end e
  read -r _
  stty "$2" </dev/tty
  # The feeder may make `in` again, once.
  rm -rf "$folder" || rm -rf "$folder"
}

exec 2>/dev/null
"$@"
