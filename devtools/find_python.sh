#!/bin/sh
# Prints the path of the newest Python that can make an environment for tokviz. Given a version,
# such as 3.11, it looks only for that one. With none found it prints a plain name, so that the
# command that uses it gives the error.

# Each candidate is run, since a shim may fail and Debian's Python may lack ensurepip.
# Pre-releases, free-threaded builds and PyPy rank last, since few wheels are built for them.
describe='
import sys, sysconfig, ensurepip, ssl, venv
version = sys.version_info
if version >= (3, 11) and sys.argv[1] in ("", "%d.%d" % version[:2]):
    usual = version.releaselevel == "final" and sys.implementation.name == "cpython"
    usual = usual and not sysconfig.get_config_var("Py_GIL_DISABLED")
    print("%d%03d%03d%03d %s" % (usual, version[0], version[1], version[2], sys.executable))
'

try() {
  for candidate in "$@"; do
    if [ -x "$candidate" ]; then "$candidate" -c "$describe" "$wanted" 2>/dev/null </dev/null; fi
  done
}

candidates() {
  IFS=:
  for folder in $PATH; do
    # pyenv's own shims are slow, and lead only to Pythons that are tried anyway.
    if [ "$folder" != "$pyenv/shims" ]; then try "$folder"/python3.[1-9][0-9] "$folder/python3"; fi
  done
  try "$pyenv"/versions/*/bin/python3
}

wanted=${1-}
pyenv=${PYENV_ROOT:-$HOME/.pyenv}
# Of equal versions, the first on PATH is taken.
found=$(candidates | sort -s -r -n -k 1,1 | sed -n '1s/^[0-9]* //p')
printf '%s\n' "${found:-python${wanted:-3}}"
