# For the scripts that run tests: notes what is missing, and installs it on Debian and Ubuntu.

missing=
need_program() { command -v "$1" >/dev/null || missing="$missing $2"; }
need_library() { PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null | grep -qF "$1" || missing="$missing $2"; }

install_missing() {
    [ -n "$missing" ] || return 0
    if [ ! -e /etc/debian_version ]; then
        echo "The tests need these, by their Debian names:$missing" >&2
        exit 1
    fi
    echo "Installing:$missing" >&2
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -q
    # shellcheck disable=SC2086 # one word a package
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
}
