# Describes the background jobs for the `jobs=` field of a run's marks. job_notes.py has its format.

typeset -g __dinotty_jobs=     # the field
typeset -g __dinotty_last_job= # $! at the end of the last command
typeset -ga __dinotty_watched  # process ids of the jobs at that time

__dinotty_note_jobs() {
  __dinotty_jobs="$(( $! ? $! : $$ )) ${(kj: :)jobstates[@]}"
}

# Adds what has become of each job. An entry of $jobstates is STATE:MARK:PID=STATE:PID=STATE...
__dinotty_watch_jobs() {
  builtin emulate -L zsh
  local job pid
  local -aU pids=($__dinotty_watched)
  [[ $! == ${__dinotty_last_job:-0} ]] || pids+=($!)
  __dinotty_jobs+=/ __dinotty_last_job=$! __dinotty_watched=()
  for job in $jobstates; do
    pid=${${job##*:}%%=*}
    pids+=($pid)
    [[ $job != done:* ]] || builtin continue
    __dinotty_watched+=($pid) __dinotty_jobs+="running $pid "
    [[ $job != suspended:* ]] || __dinotty_jobs+="stopped $pid "
    [[ -e /proc/self && ! /proc/$pid/fd/1 -ef $TTY && ! /proc/$pid/fd/2 -ef $TTY ]] || __dinotty_jobs+="writing $pid "
  done
  # In a subshell `wait` uses up no status. It complains if it does not know the process.
  for pid in ${pids:|__dinotty_watched}; do
    job=$(builtin wait $pid 2>&1; builtin print $?)
    [[ $job != <-> ]] || __dinotty_jobs+="ended $pid:$job "
  done
}

# Has zsh print the job notifications that it held back while NOTIFY was off.
__dinotty_print_job_notices() {
  builtin setopt localoptions nonotify
  builtin jobs >/dev/null
}
