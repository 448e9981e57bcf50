#!/bin/sh
# Usage: bootstrap.sh ENVIRONMENT LOCK_FILE. Finds a recent Python and has it build the environment.

is_recent() {
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1
}

# The first python3 on PATH may be too old, or a stub that only advertises an installer.
find_python() {
    IFS=:
    for name in python3 python3.14 python3.13 python3.12 python3.11 python; do
        for folder in $PATH; do
            case $folder in /*) is_recent "$folder/$name" && echo "$folder/$name" && return ;; esac
        done
    done
    uv python find --system --no-project '>=3.11' </dev/null 2>/dev/null
}

if ! python=$(find_python); then
    echo "sadd: needs Python 3.11 or later, and found none on PATH. Install one, or set SADD_PYTHON." >&2
    exit 2
fi
exec "$python" -I "${0%.sh}.py" "$@" </dev/null
