# shellcheck shell=bash
# The Debian 12 packages that each job needs. Sourced by the scripts.

# shellcheck disable=SC2034 # read by the scripts that source this
{
  BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build pkg-config libuv1-dev libmsgpack-dev libsqlite3-dev libyaml-dev
    libjansson-dev libutf8proc-dev libzstd-dev zlib1g-dev libxxhash-dev libncurses-dev libsndfile1-dev libstb-dev
    libmpg123-dev libssl-dev libexpat1-dev libwebsockets-dev libwebsockets-evlib-uv)
  TEST_PACKAGES=(libcmocka-dev python3 python3-pytest python3-msgpack python3-pyte python3-yaml python3-jsonschema
    translate-toolkit curl sqlite3 openssl iproute2 git make file dpkg-dev)
  BENCH_PACKAGES=(libclips-dev)
  BUNDLE_PACKAGES=(dpkg-dev g++ make)
  WINDOWS_PACKAGES=(gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix)
  CI_PACKAGES=(clang libclang-rt-dev clang-format clang-tidy shellcheck)
}

# Installs those of the named packages that are missing, and says so first.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; going on as if its equivalents of these were installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    </dev/null >&2
}

install_browsers() {
  command -v "${CHROMIUM:-chromium}" >/dev/null || install_missing chromium
  command -v "${FIREFOX:-firefox-esr}" >/dev/null || install_missing firefox-esr
}

# Debian starts each as a service on port 80. The tests run their own, so a service that came with this is stopped.
install_proxies() {
  local proxy as_root=()
  ((EUID == 0)) || as_root=(sudo)
  for proxy in nginx caddy; do
    PATH=$PATH:/usr/sbin command -v "$proxy" >/dev/null && continue
    install_missing "$proxy"
    [[ ! -d /run/systemd/system ]] || "${as_root[@]}" systemctl disable --now "$proxy" >&2
  done
}

need_micromamba() {
  command -v micromamba >/dev/null && return
  echo "The tools for Windows and .NET come from conda-forge, which takes micromamba: https://mamba.readthedocs.io" >&2
  return 1
}

# The viewer's tools. Only its tests and changes to it need them.
install_web_tools() {
  command -v npm >/dev/null || install_missing nodejs npm
  [[ client/web/node_modules/.package-lock.json -nt client/web/package-lock.json ]] ||
    npm ci --prefix client/web --ignore-scripts --no-audit --no-fund >&2
}
