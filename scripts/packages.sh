# Sourced by the other scripts: the Debian and Ubuntu packages, and a way to install those that are missing.

build_packages="g++ make cmake llvm-dev zlib1g-dev libzstd-dev libncurses-dev libcli11-dev libfmt-dev
  nlohmann-json3-dev libtomlplusplus-dev libarchive-dev libsquashfuse-dev liblzma-dev libbz2-dev liblz4-dev
  liblzo2-dev nettle-dev libopenblas-dev"
mpich_packages="mpich libmpich-dev"
openmpi_packages="openmpi-bin libopenmpi-dev"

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
