function __tilefuzz_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l offers ($words[1] complete $words[2..] "$last" 2>/dev/null)
    switch "$offers[1]"
        case :files
            __fish_complete_path "$last"
        case :folders
            __fish_complete_directories "$last"
        case '*'
            string join \n -- $offers
    end
end
complete -c tilefuzz -f -a '(__tilefuzz_complete)'
