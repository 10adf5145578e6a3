# Sourced by the other scripts: what the build and the tests need on Debian or Ubuntu, and how to install it.

build_packages="g++ make llvm-22-dev zlib1g-dev libzstd-dev libcli11-dev
  nlohmann-json3-dev libtomlplusplus-dev libarchive-dev libsquashfuse-dev liblzma-dev libbz2-dev liblz4-dev
  nettle-dev libopenblas-dev rpm"
mpich_packages="mpich libmpich-dev"
openmpi_packages="openmpi-bin libopenmpi-dev"
sanitizer_packages="clang-22 libclang-rt-22-dev"

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_missing() {
  local missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_test_packages() {
  install_missing $build_packages
  install_missing $mpich_packages $openmpi_packages python3 libgtest-dev libgmock-dev patch autoconf ninja-build \
    gfortran clang lld libopenblas64-dev libblas-dev liblapack-dev libc6-dev-i386 \
    "lib32gcc-$(/usr/bin/gcc -dumpversion)-dev" binutils-aarch64-linux-gnu binutils-powerpc64-linux-gnu \
    g++-powerpc64le-linux-gnu qemu-user mmdebstrap \
    umoci skopeo squashfs-tools siftool musl-tools zstd xz-utils
}

# Runs a command with the folder as its last argument, unless that has succeeded before.
fetch_once() {
  local folder=$1
  shift
  [ ! -e "$folder.done" ] || return 0
  rm -rf "$folder"
  "$@" "$folder"
  touch "$folder.done"
}

ppc64le_sysroot() {
  local sources=/etc/apt/sources.list.d/debian.sources
  mmdebstrap --quiet --variant=extract --arch=ppc64el --include=libc6-dev,libopenblas-dev,libmpich-dev \
    "$(. /etc/os-release; echo "$VERSION_CODENAME")" "$1" $([ ! -e $sources ] || echo $sources)
}

# The packages, and real installs that are not for this system, which are kept between runs.
prepare_tests() {
  install_test_packages
  local cache="${XDG_CACHE_HOME:-$HOME/.cache}/hpl-doctor-tests"
  mkdir -p "$cache"
  export TEST_PPC64LE_SYSROOT="$cache/ppc64le" TEST_MKL="$cache/mkl" TEST_CUDA12="$cache/cuda12"
  fetch_once "$TEST_PPC64LE_SYSROOT" ppc64le_sysroot
  if command -v micromamba > /dev/null; then
    local from_conda=(micromamba create --quiet --yes --channel conda-forge)
    fetch_once "$TEST_MKL" "${from_conda[@]}" mkl-devel mkl-static --prefix
    fetch_once "$TEST_CUDA12" "${from_conda[@]}" --no-deps cuda-cudart=12.1.105 cuda-cudart_linux-64=12.1.105 --prefix
  fi
}
