# Completes dinotty in fish. In ~/.config/fish/config.fish: dinotty completions fish | source

function __dinotty_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l word (commandline --current-token --cut-at-cursor)
    set -l candidates (dinotty complete -- "$line" 2>/dev/null)
    switch "$candidates[1]"
        case :files
            __fish_complete_path "$word"
        case :folders
            __fish_complete_directories "$word"
        case '*'
            string join \n -- $candidates
    end
end

complete --command dinotty --erase
complete --command dinotty --no-files --keep-order --arguments '(__dinotty_complete)'
