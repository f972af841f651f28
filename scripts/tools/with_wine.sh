#!/usr/bin/env bash
# Runs a command with a Windows Python at hand, in a network namespace that has only loopback:
#
#     scripts/dev with-wine scripts/test tests/windows
#
# The command finds a launcher for that Python in $WINDOWS_PYTHON. It imports p2pgolf from this
# checkout. The first run installs Wine from Debian and Python from conda-forge, into build/wine.
# This needs root on x86-64 Linux, and micromamba. Every workaround for Wine is in this file.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$root/build/wine
python=$folder/python
version=3.11

export WINDOWS_PYTHON=$folder/run-python
export WINE_PATCHES=$python/Lib/site-packages/sitecustomize.py
export WINEDEBUG=-all
# The first part stops Wine from offering downloads. Without the second, which takes Microsoft's
# C library in place of Wine's, a file lock that fails gives no error number.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b'

fail() {
    echo "scripts/dev with-wine: $1" >&2
    exit 2
}

install_packages() {
    if ! { command -v wine && command -v ip && command -v ld; } >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            wine wine64 iproute2 binutils >/dev/null
    fi
}

install_python() {
    command -v micromamba >/dev/null || fail "micromamba is needed, to fetch a Windows Python."
    rm -rf "$python"
    micromamba create --quiet --yes --platform win-64 --prefix "$python" \
        --override-channels --channel conda-forge "python=$version" >/dev/null
    # Run on Linux, micromamba makes a lib beside Lib, and Wine takes one for the other.
    rm -rf "${python:?}/lib"
    # Unlike pip, uv reads each requirement's conditions as they would be read on Windows.
    "$root/scripts/tools/in_venv" uv pip install --quiet --only-binary :all: --link-mode copy \
        --python "$root/.venv" --python-platform x86_64-pc-windows-msvc --python-version $version \
        --target "$python/Lib/site-packages" --requirements "$root/pyproject.toml" pyinstaller
    echo "Z:$root" >"$python/Lib/site-packages/p2pgolf.pth"

    # cryptography's random numbers come from this library, which Wine 8 lacks.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/bcryptprimitives.def"
    ld -m i386pep --shared -e 0 "$folder/bcryptprimitives.def" -o "$folder/bcryptprimitives.dll"

    cat >"$WINE_PATCHES" <<'PYTHON'
"""Fills Wine's gaps, by patching each library as it loads. On Windows itself it does nothing."""

import ctypes
import sys
from importlib.util import find_spec


def patch_trio(module):
    # Wine answers only the request for a socket's base handle.
    original = module._get_underlying_socket
    module._get_underlying_socket = lambda sock, *, which=None: original(sock)


def patch_prompt_toolkit(module):
    # Wine's console claims to understand escape codes, and then prints them.
    module.is_win_vt100_enabled = lambda: False


PATCHES = {
    "trio._core._io_windows": patch_trio,
    "prompt_toolkit.output.windows10": patch_prompt_toolkit,
}


class PatchingFinder:
    def find_spec(self, name, path, target=None):
        patch = PATCHES.pop(name, None)
        spec = patch and find_spec(name)
        if spec:
            spec.loader = PatchingLoader(spec.loader, patch)
        return spec


class PatchingLoader:
    def __init__(self, loader, patch):
        self.loader, self.patch = loader, patch

    def __getattr__(self, name):
        return getattr(self.loader, name)

    def exec_module(self, module):
        self.loader.exec_module(module)
        self.patch(module)


if hasattr(ctypes.windll.ntdll, "wine_get_version"):
    sys.meta_path.insert(0, PatchingFinder())
PYTHON
    # Left to Wine, the first start of every module would be several times slower.
    "$root/.venv/bin/python" -m compileall -qq -j 0 -x '/(test|tests|idlelib)/' "$python/Lib" || true

    cat >"$WINDOWS_PYTHON" <<SHELL
#!/bin/sh
WINEPATH='Z:$python/Library/bin' exec wine '$python/python.exe' "\$@"
SHELL
    chmod +x "$WINDOWS_PYTHON"
}

make_prefix() {
    wine winecfg -v win10 >/dev/null 2>&1
    wineserver --wait
    cp "$folder/bcryptprimitives.dll" "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32/"
    # This makes \\server\share another name for the root of the file system.
    mkdir -p "$WINEPREFIX/dosdevices/unc/server"
    ln -s / "$WINEPREFIX/dosdevices/unc/server/share"
}

# The stamp is written last, so an interrupted set-up is begun again.
stamp() { echo "$root" && cat "$0" "$root/pyproject.toml"; }
is_set_up() { stamp | cmp --silent - "$folder/stamp"; }

if [ "${1-}" = -h ] || [ "${1-}" = --help ]; then
    echo "Usage: scripts/dev with-wine COMMAND..."
    echo "Runs the command with a Windows Python in \$WINDOWS_PYTHON. It needs root on x86-64 Linux."
    exit
fi

if [ "${1-}" != --in-namespace ]; then
    [ $# -gt 0 ] || fail "give a command to run."
    [ "$(id -u) $(uname -sm)" = "0 Linux x86_64" ] || fail "this needs root on x86-64 Linux."
    mkdir -p "$folder"
    (
        flock 9
        install_packages
        if ! is_set_up; then
            rm -f "$folder/stamp"
            install_python
            stamp >"$folder/stamp"
        fi
    ) 9>"$folder/lock"
    exec unshare --net "$0" --in-namespace "$@"
fi

shift
ip link set lo up
# Each run has a prefix of its own, and so a server of its own, which makes all of its sockets.
# The prefix links to /, so it is kept out of the checkout, where a build tool would follow that.
WINEPREFIX=$(mktemp -d)
export WINEPREFIX
trap 'wineserver --kill && wineserver --wait || true; rm -rf "$WINEPREFIX"' EXIT
make_prefix
# Wine's own services start now. Otherwise they would inherit the first program's pipes, and keep
# them open after it had ended.
wineserver --persistent </dev/null >/dev/null 2>&1
wine wineboot </dev/null >/dev/null 2>&1
"$@"
