#!/bin/sh
# Install asmlab and its tools, and build its extension. asmlab comes from the wheels beside this
# file or, in its own repository, from the source.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
bin=$HOME/asmlab-env/bin

set -- "$here"/*.whl
if [ ! -e "$1" ]; then
    if [ ! -d "$here/../harness" ]; then
        echo "asmlab: put asmlab's wheel in $here, and rebuild the container" >&2
        exit 1
    fi
    set -- --editable "$here/.."
fi
python3 -m venv "$HOME/asmlab-env"
"$bin/pip" install --quiet --disable-pip-version-check "$@" 'deno~=2.9.8'

shipped() {
    "$bin/python" -I -c "from harness import resources; print(resources.$1)"
}

sh "$(shipped PACKAGES_SCRIPT)" install all

extension=$(shipped EXTENSION)
cd "$extension"
"$bin/deno" task package
cp dist/asmlab.vsix "$HOME/asmlab.vsix"
