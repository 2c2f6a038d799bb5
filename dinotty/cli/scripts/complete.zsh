#compdef dinotty
# Completes dinotty in zsh. In ~/.zshrc: eval "$(dinotty completions zsh)"

_dinotty() {
    local line="${words[1,CURRENT-1]} $PREFIX"
    local -a candidates=(${(f)"$(dinotty complete -- "$line" 2>/dev/null)"})
    case $candidates[1] in
        :files) compset -P '--*='; _files ;;
        :folders) compset -P '--*='; _files -/ ;;
        *)
            candidates=("${(@)candidates%$'\t'}")
            candidates=("${(@)candidates/$'\t'/:}")
            _describe dinotty candidates
            ;;
    esac
}

if [[ $funcstack[1] == _dinotty ]]; then # It was saved as _dinotty in a folder of $fpath.
    _dinotty "$@"
else
    (($+functions[compdef])) || { autoload -Uz compinit && compinit; }
    compdef _dinotty dinotty
fi
