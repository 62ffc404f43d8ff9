# shellcheck shell=bash
# What the scripts share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

say() {
    printf '%s\n' "$*" >&2
}

# Prints the script's opening comment and exits, if the first argument asks for that.
offer_help() {
    if [[ ${1-} == -h || ${1-} == --help ]]; then
        sed -n '1d; /^# shellcheck/q; s/^# \{0,1\}//p' "$0"
        exit 0
    fi
}

# Whether the names in scripts/packages are this system's: Debian 12 or Ubuntu 24.04, or later.
knows_packages() (
    [[ -r /etc/os-release ]] || return 1
    # shellcheck source=/dev/null
    . /etc/os-release
    local version=${VERSION_ID:-0}
    case ${ID-} in
    debian) ((${version%%.*} >= 12)) ;;
    ubuntu) ((${version%%.*} >= 24)) ;;
    *) false ;;
    esac
)

packages_of() {
    awk -v groups=" $* " '/^\[/ { wanted = index(groups, " " substr($1, 2, length($1) - 2) " "); next }
        wanted && NF && !/^#/ { print $1 }' "$root/scripts/packages"
}

# Installs what is missing of these groups of scripts/packages. Elsewhere, lists them.
need_packages() {
    local installed missing sudo=()
    if ! knows_packages; then
        say "This is not Debian 12 or Ubuntu 24.04, so nothing is installed for you."
        say "Only a C compiler and CMake are essential. All features need the equivalents of:"
        packages_of "$@" | tr '\n' ' ' | fold -s -w 96 | sed 's/^/    /' >&2
        say
        return
    fi
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
    mapfile -t missing < <(packages_of "$@" | grep -vxF -f <(echo "$installed"))
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "Packages are missing, and so is sudo. As root, run:"
            say "    apt-get update && apt-get install --no-install-recommends ${missing[*]}"
            exit 1
        fi
        sudo=(sudo)
    fi
    say "Installing with ${sudo:+sudo }apt-get: ${missing[*]}"
    "${sudo[@]}" apt-get update -qq || say "Some package lists could not be updated; trying anyway."
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
