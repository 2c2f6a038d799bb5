# Completes dinotty in bash. In ~/.bashrc: eval "$(dinotty completions bash)"

_dinotty() {
    local line=${COMP_LINE:0:COMP_POINT} candidate
    # bash ends a word at "=" and ":" too, and replaces only what follows them.
    local kept=${line##*[[:space:]]}
    kept=${kept%"$2"}
    kept=${kept#[\"\']}
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        case $candidate in
            :files) _dinotty_paths -f "$2" ;;
            :folders) _dinotty_paths -d "$2" ;;
            *) COMPREPLY+=("${candidate#"$kept"}") ;;
        esac
    done < <(dinotty complete -- "$line" 2>/dev/null)
}

_dinotty_paths() {
    local path
    compopt -o filenames 2>/dev/null # bash 3.2 has no compopt.
    while IFS= read -r path; do
        COMPREPLY+=("$path")
    done < <(compgen "$1" -- "$2")
}

complete -F _dinotty dinotty
