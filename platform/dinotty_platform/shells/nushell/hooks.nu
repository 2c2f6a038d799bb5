# Dinotty's hooks for nushell, sourced after the user's configuration. The constant $__dinotty
# heads this file. While a run lasts, $env.__dinotty_run describes it; as a record, it is not exported.

def __dinotty_mark [fields: string] {
    $"\e]133;($fields);dinotty=($__dinotty.secret)\e\\"
}

def --env __dinotty_begin [] {
    let line = commandline
    if $line != $__dinotty.trigger {
        if ($line | str trim | is-empty) { return }
        let named = if ($line | str length) <= ($__dinotty.max_typed | into int) { $line } else { '' }
        print -n (__dinotty_mark $"C;cmd=($named | url encode --all)")
        return
    }
    if not ($__dinotty.description | path exists) { return }
    let run = open $__dinotty.description
    let given = if $run.env_pipe == null { {} } else { open --raw $run.env_pipe | lines | first | from json }
    let variables = $run.pagers | merge $given
    let before = $variables | columns | each {|name| {name: $name, value: ($env | get --optional $name)} }
    $env.__dinotty_run = $run | merge {before: $before, given: ($given | columns), back: $env.PWD}
    print $run.shown
    print -n (__dinotty_mark $"C;run=($run.number)")
    load-env $variables
    if $run.cwd != null { cd $run.cwd }
}

def __dinotty_report [status: int, cwd: string] {
    let run = $env.__dinotty_run?
    # A program that a signal has ended has a negative status here.
    let code = if $status < 0 and $status > -65 { 128 - $status } else { $status }
    let fields = if $run == null { '' } else if $code == 0 { $";run=($run.number)" } else { $";run=($run.number);aborted=1" }
    print -n (__dinotty_mark $"D;($code)($fields);cwd=($cwd | url encode --all)")
}

def --env __dinotty_end [] {
    let status = $env.LAST_EXIT_CODE? | default 0
    let run = $env.__dinotty_run?
    if $run != null {
        for each in $run.before {
            # A pager that the run itself has chosen is kept.
            if $each.name in $run.given or ($env | get --optional $each.name) == ($run.pagers | get $each.name) {
                if $each.value == null { hide-env --ignore-errors $each.name } else { load-env {($each.name): $each.value} }
            }
        }
        if $run.cwd != null { try { cd $run.back } }
    }
    __dinotty_report $status $env.PWD
    $env.__dinotty_run = null
    if $run != null { print -n (__dinotty_mark D) }
    print -n (__dinotty_mark A)
}

# The prompt ends with its indicator. A closure is not exported, so the secret stays in the shell.
def --env __dinotty_mark_indicators [] {
    let end = __dinotty_mark B
    for each in [[name plain]; [PROMPT_INDICATOR '> '] [PROMPT_INDICATOR_VI_INSERT ': '] [PROMPT_INDICATOR_VI_NORMAL '> ']] {
        let own = $env | get --optional $each.name | default $each.plain
        let is_closure = ($own | describe) == closure
        if $is_closure and (view source $own) =~ '# marked by Dinotty' { continue }
        load-env {($each.name): {||
            # marked by Dinotty
            $"(if $is_closure { do $own } else { $own })($end)"
        }}
    }
}

alias __dinotty_exit = exit

# Exit nushell. Within a longer run of Dinotty's, end only that run.
def exit [status?: int] {
    let run = $env.__dinotty_run?
    let code = $status | default 0
    if $run == null or $run.leaves { __dinotty_exit $code }
    # Only a program that fails ends all that is in progress with no message, so 0 is reported first.
    if $code == 0 { __dinotty_report 0 (if $run.cwd == null { $env.PWD } else { $run.back }) }
    ^$nu.current-exe --no-config-file --no-std-lib --commands $"exit (if $code == 0 { 1 } else { $code })"
    null
}

$env.config.hooks.pre_prompt = [{|| __dinotty_end } ...($env.config.hooks.pre_prompt? | default []) {|| __dinotty_mark_indicators }]
$env.config.hooks.pre_execution = $env.config.hooks.pre_execution? | default [] | append {|| __dinotty_begin }
$env.config.keybindings ++= [{
    name: dinotty_run
    modifier: control_alt_shift
    keycode: f12
    mode: [emacs vi_normal vi_insert]
    event: {send: executehostcommand, cmd: $__dinotty.trigger}
}]
