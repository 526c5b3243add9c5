# What .ci/run and .ci/release share. It is sourced.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

environment() {  # NAME PYTHON REQUIREMENT...
  "$2" -m venv "$scratch/$1"
  "$scratch/$1/bin/python" -m pip install --quiet --no-compile "${@:3}"
}

debian_package() {  # PROGRAM PACKAGE
  if ! command -v "$1" >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
  fi
}
