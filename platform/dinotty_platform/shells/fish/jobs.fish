# Describes the background jobs for the `jobs=` field of a D mark. job_notes.py has its format.

function __dinotty_watch_jobs
    set -g __dinotty_jobs $__dinotty_ended
    set -g __dinotty_ended
    jobs --query; or return 0
    for row in (jobs)
        set -l fields (string split \t -- $row)
        string match --quiet --regex '^\d+$' -- $fields[1]; or continue
        set -l pid (jobs --pid %$fields[1] 2>/dev/null)[-1]
        test -n "$pid"; or continue
        set -a __dinotty_jobs running $pid
        contains -- (_ stopped) $fields; and set -a __dinotty_jobs stopped $pid
        set -l outputs (for stream in 1 2; builtin realpath /proc/$pid/fd/$stream 2>/dev/null; end)
        if not test -e /proc/self; or string match --quiet '/dev/pts/*' -- $outputs
            set -a __dinotty_jobs writing $pid
        end
        function __dinotty_job_$pid --on-process-exit $pid
            set -ga __dinotty_ended ended $argv[2]:$argv[3]
            functions --erase (status function)
        end
    end
end

# Job notifications wait until the run in hand has been reported. A stop or a crash is told at once.
functions --copy fish_job_summary __dinotty_job_summary
function fish_job_summary --argument-names number is_foreground text state
    set -l told_at_once STOPPED
    test $is_foreground = 1; and set -a told_at_once SIG{ABRT,BUS,FPE,ILL,SEGV,SYS}
    if set -q __dinotty_run; and not contains -- "$state" $told_at_once
        set -ga __dinotty_undo "__dinotty_job_summary $(string escape -- $argv | string join ' ')"
    else
        __dinotty_job_summary $argv
    end
end
