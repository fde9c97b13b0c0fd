# Sourced by the launchers, which set $root. Keeps $root/.venv installed and up to date.

venv=$root/.venv

# Usage: ensure_environment EXTRAS, where EXTRAS is "" or, say, "[dev]".
ensure_environment() {
    wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$root/scripts/constraints.txt"; } | cksum)
    is_current "$1" && return
    (
        # Two launchers started together must not install over each other.
        if command -v flock >/dev/null; then flock 9; fi
        is_current "$1" || install "$1"
    ) 9<"$root/pyproject.toml" </dev/null >&2 || {
        echo "azero: could not set up $venv; see above" >&2
        exit 1
    }
}

is_current() {
    [ -x "$venv/bin/python" ] && [ "$(cat "$venv/installed$1" 2>/dev/null)" = "$wanted" ]
}

install() {
    echo "azero: installing into $venv; the first time takes a few minutes"
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python) && "$python" -m venv --clear "$venv" || return 1
    fi
    # The pinned torch is the tested one. It does not exist for every system, and must not
    # replace a build that the user has chosen.
    if has_torch || ! pip_install --constraint "$root/scripts/constraints.txt" --editable "$root$1"; then
        pip_install --editable "$root$1" || return 1
    fi
    echo "$wanted" >"$venv/installed"
    echo "$wanted" >"$venv/installed$1"
}

has_torch() {
    "$venv/bin/python" -c 'from importlib.metadata import version; version("torch")' 2>/dev/null
}

pip_install() {
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

find_python() {
    for name in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo "azero: needs Python 3.11 to 3.14: install one, or set PYTHON to its path" >&2
    return 1
}
