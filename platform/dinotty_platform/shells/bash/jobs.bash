# Describes the background jobs for the `jobs=` field of a run's marks. job_notes.py has its format.
# shellcheck shell=bash disable=SC2034,SC2086,SC2154

__dinotty_jobs=     # the field, or nothing if the shell has never had a background job
__dinotty_last_job= # $! at the latest look
__dinotty_watched=  # process ids of the jobs at the end of the last command

# Plain `jobs` would clear pending job notifications. -x only puts a process id in place of each job.
__dinotty_note_jobs() {
  builtin local nounset="${-//[^u]}"
  builtin set +u # In bash 4, no way of reading an unset $! is safe from it.
  __dinotty_last_job=$!
  [[ ! $nounset ]] || builtin set -u
  __dinotty_jobs='' __dinotty_table=''
  [[ $__dinotty_last_job$__dinotty_watched || ! $__dinotty_run ]] || builtin return 0
  builtin jobs -x builtin printf -v __dinotty_table ' %s' %{1..32}
  __dinotty_jobs=";jobs=0$__dinotty_last_job${__dinotty_table//[%]/-}"
}

__dinotty_watch_jobs() {
  builtin local earlier="$__dinotty_last_job" IFS=' ' pid pids=''
  __dinotty_note_jobs
  for pid in $__dinotty_table; do [[ $pid == %* ]] || pids+=" $pid"; done
  [[ $pids$__dinotty_watched || $earlier != "$__dinotty_last_job" ]] || builtin return 0
  __dinotty_jobs+=/$(__dinotty_list_job_states $pids $__dinotty_watched $__dinotty_last_job)
  __dinotty_watched=$pids
}

# Runs in a subshell, where `wait` cannot block and uses up no status.
__dinotty_list_job_states() {
  builtin local pid status IFS=$'\n'
  for pid in $(builtin jobs -sp); do builtin printf 'stopped %s ' "$pid"; done
  for pid; do
    if builtin kill -0 "$pid"; then
      builtin printf 'running %s ' "$pid"
      [[ -e /proc/self && ! /proc/$pid/fd/1 -ef /dev/fd/0 && ! /proc/$pid/fd/2 -ef /dev/fd/0 ]] ||
        builtin printf 'writing %s ' "$pid"
    else
      builtin wait "$pid"
      status=$?
      # With a complaint, 127 means that bash does not know the process.
      [[ $status == 127 && $(builtin wait "$pid" 2>&1) ]] || builtin printf 'ended %s:%s ' "$pid" "$status"
    fi
  done
}
