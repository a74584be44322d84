# shellcheck shell=bash
# The set-up that the other scripts share. They source this file and call set_up.

root=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
# What is known about the environment is kept in it, so that deleting .venv starts afresh.
notes=$venv/.setup

# set_up EXTRA [PACKAGE...]: installs the Debian packages whose programs are missing, then the project with EXTRA
# ("dev" or ""). Standard input and output are left to the command that follows.
set_up() {
  local extra=$1 package
  shift
  if [[ $(missing "$@") ]] || ! environment_is_current "$extra"; then
    (
      cd "$root" || exit
      # Without the trap, Ctrl-C would look like an ordinary failure of pip.
      trap 'exit 130' INT
      mkdir -p "$notes"
      exec 9>"$notes/lock"
      if have flock && ! flock -n 9; then
        say "Waiting for another set-up of this checkout."
        flock 9
      fi
      install_packages "$@"
      environment_is_current "$extra" || install_project "$extra"
    ) </dev/null >&2
  fi
  for package in "$@"; do
    is_installed "$package" || say "Warning: $package is not installed, so $(loss_without "$package")."
  done
}

say() { printf '%s\n' "$*" >&2; }
fail() { say "Error: $*" && exit 1; }
have() { command -v "$1" >/dev/null; }
in_maven_repository() { [[ -d /usr/share/maven-repo/$1 ]]; }

is_installed() {
  case $1 in
    bubblewrap) have bwrap ;;
    gettext) have xgettext && have msgmerge ;;
    openssh-client) have ssh-keygen ;;
    golang-go) have go ;;
    maven) have mvn ;;
    default-jdk-headless) have javac ;;
    nodejs) have node ;;
    php-cli) have php ;;
    r-base-core) have Rscript ;;
    libsurefire-java) in_maven_repository org/apache/maven/plugins/maven-surefire-plugin ;;
    libmaven-*-plugin-java) in_maven_repository "org/apache/maven/plugins/${1:3:-5}" ;;
    junit4) in_maven_repository junit/junit/4.x ;;
    redis-server) have redis-server || have valkey-server ;;
    postgresql) have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ;;
    python3-venv) environment_works || find_python >/dev/null ;;
    *) have "$1" ;;
  esac
}

# Prints nothing for a package that is required.
loss_without() {
  case $1 in
    bubblewrap) echo "there is no sandbox, and only the scripted demo can go without one" ;;
    openssh-client) echo "commits cannot be signed with a signing_key" ;;
    chromium) echo "the browser tests cannot run" ;;
    golang-go | cargo | maven | default-jdk-headless | lib*-java | junit4 | nodejs | npm | php-cli | r-base-core)
      echo "the slow tests of that toolchain cannot run"
      ;;
  esac
}

missing() {
  local package
  for package in "$@"; do
    is_installed "$package" || [[ -e $notes/without-$package ]] || echo "$package"
  done
}

install_packages() {
  local package required=() optional=()
  for package in $(missing python3-venv "$@"); do
    if [[ $(loss_without "$package") ]]; then optional+=("$package"); else required+=("$package"); fi
  done
  if [[ ${required[*]-} ]]; then
    apt_install "${required[@]}" || true
    [[ ! $(missing "${required[@]}") ]] || explain "$(missing "${required[@]}" | xargs)"
  fi
  for package in ${optional[@]+"${optional[@]}"}; do
    apt_install "$package" || true
    # Noted, so that later runs neither wait for apt nor ask for a password again.
    is_installed "$package" || touch "$notes/without-$package"
  done
}

explain() {
  if [[ $1 == *python3-venv* ]]; then
    say "Python 3.11 or newer, with its venv module, must be on PATH. If the system's is older, pyenv can add one."
    if have python3 && ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
      fail "$(python3 --version) is too old."
    fi
  fi
  if have apt-get; then
    fail "still missing: $1. As root, run: apt-get update && apt-get install $1"
  fi
  fail "missing: $1. These are Debian's names: install the same programs with this system's package manager" \
    "(dnf, pacman, zypper, apk, brew). Valkey will do for Redis."
}

apt_install() {
  have apt-get || return
  say "Installing system packages with apt-get: $*"
  if [[ ! ${lists_updated-} ]]; then
    # One unreachable source fails the update, though the others may have all that is needed.
    apt_get update || true
    lists_updated=yes
  fi
  apt_get install -y --no-install-recommends "$@"
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@")
  if ((EUID != 0)); then
    have sudo || return
    if [[ -t 2 ]]; then command=(sudo "${command[@]}"); else command=(sudo -n "${command[@]}"); fi
  fi
  # A package may start a server, which must not inherit the lock.
  "${command[@]}" 9>&-
}

find_python() {
  local python
  for python in python3 python3.{11..15} /usr/bin/python3; do
    if "$python" -c 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

recall() { cat "$notes/$1" 2>/dev/null; }
fingerprint() { cat "$root/pyproject.toml" "$root/constraints.txt" | cksum; }

# A virtual environment holds its own path, so it does not survive a move. One that a person made has no notes.
environment_works() {
  [[ ! -e $notes/unfinished && $(recall root || echo "$root") == "$root" ]] &&
    "$venv/bin/python" -I -c 'from importlib.util import find_spec; assert find_spec("pip")' 2>/dev/null
}

environment_is_current() {
  local installed wanted
  installed=$(recall installed) && wanted=$(fingerprint) &&
    [[ $installed == "$wanted $1" || $installed == "$wanted dev" ]] &&
    [[ -x $venv/bin/superagent ]] && environment_works
}

install_project() {
  local wanted python
  wanted="$(fingerprint) $1"
  if ! environment_works; then
    python=$(find_python)
    say "Creating $venv with $("$python" --version)."
    touch "$notes/unfinished"
    rm -f "$notes/installed"
    find "$venv/" -mindepth 1 -maxdepth 1 ! -name .setup -exec rm -rf {} +
    "$python" -m venv "$venv"
  fi
  echo "$root" >"$notes/root"
  touch "$notes/unfinished"
  say "Installing the Python packages${1:+, with the $1 extra}."
  if "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
    --constraint constraints.txt --editable ".${1:+[$1]}"; then
    # pip compiles on one core, and Python compiles nothing for later under PYTHONDONTWRITEBYTECODE.
    # Some packages ship files that are not meant to compile.
    "$venv/bin/python" -W ignore -m compileall -qq -j 0 "$venv/lib" || true
    echo "$wanted" >"$notes/installed"
    rm "$notes/unfinished"
  else
    # When pip gives up by itself, as without a network, what was installed is still good. Not so if it was killed.
    (($? > 128)) || rm "$notes/unfinished"
    fail "pip could not install the Python packages. Its reason is above."
  fi
}
