#!/usr/bin/env bash
# Sets up everything in ./.venv: system packages, Python packages, ROS interfaces and the model.
# It does only what is missing, so it is cheap to run again.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "$1" >&2; exit 2; }

# Prints the first of the Pythons for which the test holds.
first_python() {
  local test=$1 each
  shift
  for each in "$@"; do
    if "$each" -c "import sys; $test" 2>/dev/null; then echo "$each"; return; fi
  done
  return 1
}

# Jazzy's own Python is 3.12, and OMPL has no build for any after 3.13.
fits='sys.exit(not (3, 12) <= sys.version_info < (3, 14))'
own="${XDG_CACHE_HOME:-$HOME/.cache}/graphcot_ros/python"
if [ -n "${ROS_DISTRO:-}" ] && python=$(first_python 'import rclpy' ${PYTHON:-python3 /usr/bin/python3}); then
  [ "$ROS_DISTRO" = jazzy ] || fail "ROS 2 $ROS_DISTRO is sourced, but graphcot_ros is built for Jazzy: source Jazzy, or use a shell without ROS."
  ros=sourced
else
  ros=wheels
  if ! python=$(first_python "$fits" ${PYTHON:-python3 python3.13 python3.12} "$own/bin/python"); then
    command -v micromamba >/dev/null ||
      fail "This needs Python 3.13 or 3.12: install one and run \`make PYTHON=python3.13 …\`, or install micromamba, which then fetches one."
    echo "Installing Python 3.13 from conda-forge into $own…"
    micromamba create --yes --quiet --prefix "$own" --override-channels --channel conda-forge python=3.13
    python="$own/bin/python"
  fi
fi

install_system_packages() {
  command -v apt-get >/dev/null || return 0
  local wanted=(g++ libegl1 libegl-mesa0 libopengl0 libgl1 libgl1-mesa-dri fonts-wqy-microhei)
  local version missing=() sudo=()
  version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
  "$python" -c 'import ensurepip' 2>/dev/null || wanted+=("python$version-venv")
  [ -f "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
    wanted+=("python$version-dev")
  for package in "${wanted[@]}"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing missing system packages with apt: ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq || true  # one broken source need not stop the rest
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt could not install them: have an administrator run \`apt-get install ${missing[*]}\`."
}

install_python_packages() {
  local pip=(.venv/bin/python -m pip install --progress-bar on)
  if [ $ros = sourced ]; then
    echo "Using the sourced ROS 2 $ROS_DISTRO. Installing the Python packages into .venv…"
    "$python" -m venv --system-site-packages .venv
    # ROS's compiled messages need the NumPy they were built with; pip fits the rest to it.
    # The build tools stay those of the ROS installation.
    grep -viE '^(numpy|scipy|opencv|empy|colcon|catkin|setuptools)' requirements/constraints.txt >.venv/constraints.txt
    "$python" -c 'import numpy; print(f"numpy=={numpy.__version__}")' >>.venv/constraints.txt
    "${pip[@]}" -c .venv/constraints.txt -e '.[dev]'
  else
    echo "No ROS 2 is sourced. Installing ROS 2 Jazzy from wheels, and the Python packages, into .venv…"
    "$python" -m venv .venv
    if "$python" -c 'import platform, sys; sys.exit((sys.platform, platform.machine()) != ("linux", "x86_64"))'; then
      "${pip[@]}" --quiet --no-deps --require-hashes -r requirements/ros-wheels.lock
    else
      echo "There are no ROS 2 wheels for this platform: the stages will run in one process."
    fi
    "${pip[@]}" -c requirements/constraints.txt -e '.[standalone,dev]'
  fi
}

install_system_packages
# The wheels must never sit on top of a sourced ROS 2, so a change of kind starts afresh.
kind="$ros $("$python" -V) $PWD"
if [ -f .venv/kind ] && [ "$(cat .venv/kind)" != "$kind" ]; then
  [ "$(cut -d' ' -f1 .venv/kind)" = $ros ] ||
    fail ".venv was made for ROS 2 ($(cut -d' ' -f1 .venv/kind)), but this shell has ROS 2 ($ros): use the same kind of shell, or delete .venv."
  rm -rf .venv
fi
wanted=$(cat pyproject.toml requirements/* | cksum)
if [ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ]; then
  mkdir -p .venv && echo "$kind" >.venv/kind
  install_python_packages
  echo "$wanted" >.venv/installed
fi
.venv/bin/graphcot setup
