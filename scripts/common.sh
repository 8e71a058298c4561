# Shared by the scripts in this folder and by .ci/run. Sourcing it enters the workspace's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(g++ pkg-config libabsl-dev libfmt-dev spirv-headers libxxhash-dev)
example_packages=(glslang-tools libpng-dev)
test_packages=(libgtest-dev libgmock-dev libbenchmark-dev llvm-22-dev llvm-22-tools clang-22 libclc-22 lld-22
  "${example_packages[@]}" spirv-tools libvulkan-dev mesa-vulkan-drivers)

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here: going on in the hope that these are installed: ${missing[*]}" >&2
    return 0
  fi
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Bazel, what the library needs, and the named packages.
install_build_tools() {
  local bazel=()
  command -v bazel >/dev/null || bazel=(bazel-bootstrap)
  install_packages "${bazel[@]}" "${build_packages[@]}" "$@"
}

# Puts buildifier on the PATH. Debian does not package it.
install_buildifier() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gcnc/buildifier
  PATH=$PATH:$prefix/bin
  command -v buildifier >/dev/null && return 0
  if ! command -v micromamba >/dev/null; then
    echo "Put buildifier on the PATH, or micromamba, which this script then uses to install it." >&2
    return 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge buildifier
}
