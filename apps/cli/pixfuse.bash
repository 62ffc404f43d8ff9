# Completion for pixfuse. Commands, options and filters come from the program's own help.
# shellcheck shell=bash

_pixfuse_filters() {
    "$1" filters 2>/dev/null | sed -n 's/^  \([a-z0-9_]*\) .*/\1/p'
}

_pixfuse() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} words
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    program=${program/#\~\//$HOME/}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
    else
        case $previous in
        -f | --filter) words=$(_pixfuse_filters "$program") ;;
        --device) words="auto cpu cuda opencl opengl" ;;
        --depth) words="8 16 float" ;;
        --subsampling) words="444 422 420" ;;
        --transfer) words="auto keep" ;;
        --field-order) words="top bottom" ;;
        --type) words="u8 u16 f32 u10" ;;
        --format) words="avif bmp exr gif hdr jpeg jxl npy pfm png pnm tiff webp mkv mp4 webm y4m" ;;
        --layout)
            words="rgb bgr rgba bgra rgbx bgrx gray gray_alpha yuv420p yuv422p yuv444p nv12 yuyv"
            ;;
        *)
            if [[ $current == -* ]]; then
                words=$("$program" "$command" --help 2>/dev/null |
                    sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
            elif [[ $command == filters ]]; then
                words=$(_pixfuse_filters "$program")
            fi
            ;;
        esac
    fi
    # With nothing to offer, the shell goes on to file names.
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _pixfuse pixfuse
