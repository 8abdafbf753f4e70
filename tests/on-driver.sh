#!/bin/sh
# Installs an OpenCL driver into a folder of its own, and runs the tests or a command with that driver alone.
set -eu

usage() {
    cat <<TEXT
Usage: tests/on-driver.sh DRIVER install
       tests/on-driver.sh DRIVER quick | all [MAKE-ARGUMENT]...    in a build folder
       tests/on-driver.sh DRIVER run COMMAND...

  pocl-7.1, intel            come from conda-forge, and need micromamba
  pocl-3.1, rusticl-22.3     come with a whole Debian 12, and need debootstrap and root
  pocl-6, rusticl-25         come with a whole Debian 13, likewise

Drivers are kept in \$DRIVERS (default: ~/.cache/clkiln-drivers). A command that is run in one of those Debians sees
the source tree, the working folder and /tmp. The exit status is 77 if the driver cannot be installed on this machine.
TEXT
}

unavailable() {
    echo "$driver cannot be installed here: $1" >&2
    exit 77
}

install_from_conda() {
    command -v micromamba >/dev/null || unavailable 'micromamba is missing (https://mamba.readthedocs.io)'
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$packages" ||
        unavailable "micromamba could not install $packages from conda-forge"
}

# The mounts are in a namespace of their own, so they end with the command and the machine never sees them.
in_debian() {
    # shellcheck disable=SC2016
    unshare --mount sh -euc '
        root=$1 source=$2
        shift 2
        for shared in /dev /proc /sys /tmp "$source" "$PWD"; do
            mkdir -p "$root$shared"
            mount --rbind "$shared" "$root$shared"
        done
        exec chroot "$root" env --chdir="$PWD" PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8 "$@"' sh "$folder" "$source" "$@"
}

install_debian() {
    command -v debootstrap >/dev/null || unavailable 'debootstrap is missing (Debian: debootstrap)'
    [ -x "$folder/usr/bin/apt-get" ] && [ ! -d "$folder/debootstrap" ] ||
        debootstrap --variant=minbase "$release" "$folder" >&2 || unavailable "debootstrap could not install $release"
    in_debian sh -c "apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $packages" \
        >&2 || unavailable "apt-get could not install the packages of $release"
}

run_on_driver() {
    if [ "$release" ]; then
        export OCL_ICD_VENDORS="/vendors-$icd/" RUSTICL_ENABLE=llvmpipe TEST_CC=gcc
        in_debian "$@"
        return
    fi
    export OCL_ICD_VENDORS="$folder/vendors-$icd/"
    # A C++ program would load the system's older copies of these first, and then the driver could not be loaded.
    for library in "$folder/lib/libstdc++.so.6" "$folder/lib/libtbb.so.12"; do
        [ ! -f "$library" ] || export LD_PRELOAD="${LD_PRELOAD:+$LD_PRELOAD:}$library"
    done
    "$@"
}

# Copies into the Debian those libraries of the tests that it lacks, such as this machine's version of OpenCV.
lend_libraries() {
    present=$(in_debian ldconfig -p)
    ldd tests/ops/check .libs/* examples/.libs/* 2>/dev/null | awk '$3 ~ /^\// { print $1, $3 }' | sort -u |
        while read -r name path; do
            case $present in *"/$name"*) ;; *) cp "$path" "$folder/usr/local/lib/$name" ;; esac
        done
    in_debian ldconfig
}

# TARGET [MAKE-ARGUMENT]...: make runs on this machine, and starts each test through this script. The tests are built
# again only for a Debian that is too old for this machine's programs.
run_tests() {
    target=$1 runner="$source/tests/on-driver.sh $driver run"
    shift
    # The references in the tests of primitives hold totals to a double's precision.
    [ "$icd" != rusticl ] || export RUSTICL_FEATURES="${RUSTICL_FEATURES-fp64}"
    if [ "$release" ]; then
        make --no-print-directory "$@" all tests/ops/check
        lend_libraries
        set -- PYTHON=/usr/bin/python3 "$@"
    fi
    if [ -z "$release" ] || in_debian ./clkiln --version >/dev/null 2>&1; then
        make --no-print-directory "$target" LOG_COMPILER="$runner" "$@"
        return
    fi
    mkdir -p "${folder##*/}" && cd "${folder##*/}"
    [ -f Makefile ] || in_debian "$source/configure" --quiet --disable-static --enable-werror
    run_on_driver make --no-print-directory "$target" "$@"
}

if [ $# -lt 2 ]; then
    usage >&2
    exit 2
fi
driver=$1 job=$2
shift 2
source=$(cd "$(dirname "$0")/.." && pwd)
drivers=$(realpath -m "${DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/clkiln-drivers}")
release=''
case $driver in
pocl-7.1) folder=$drivers/$driver packages=pocl-cpu=7.1 icd=pocl ;;
intel) folder=$drivers/$driver packages=intel-opencl-rt=2026 icd=intel-ocl-cpu ;;
pocl-3.1 | rusticl-22.3) folder=$drivers/debian-12 release=bookworm icd=${driver%-*} ;;
pocl-6 | rusticl-25) folder=$drivers/debian-13 release=trixie icd=${driver%-*} ;;
*) job=unknown ;;
esac
case $job in
install | run) ;;
quick | all) [ -f config.status ] || { echo "Run the $job tests in a build folder, such as _build." >&2 && exit 2; } ;;
*) usage >&2 && exit 2 ;;
esac

[ -z "$release" ] || unshare --mount true 2>/dev/null || unavailable 'entering a Debian of its own needs root'
if [ "$release" ]; then
    to_build=$(sed -n "/^to_build='/,/'\$/p" "$source/bootstrap" | sed "s/to_build=//; s/'//g" | xargs)
    packages="$to_build pocl-opencl-icd mesa-opencl-icd check clinfo cmake locales python3-numpy python3-pil"
    packages="$packages libopencv-imgproc-dev"
fi
mkdir -p "$drivers"
if [ "$(cat "$folder/.installed" 2>/dev/null)" != "$packages" ]; then
    echo "Installing $driver in $folder" >&2
    if [ "$release" ]; then install_debian; else install_from_conda; fi
    echo "$packages" >"$folder/.installed"
fi

# A folder with this driver's file alone, which is what every loader accepts.
mkdir -p "$folder/vendors-$icd"
cmp -s "$folder/etc/OpenCL/vendors/$icd.icd" "$folder/vendors-$icd/$icd.icd" ||
    cp "$folder/etc/OpenCL/vendors/$icd.icd" "$folder/vendors-$icd"
unset OCL_ICD_FILENAMES CLKILN_DEVICE

case $job in
install) ;;
run) run_on_driver "$@" ;;
quick) run_tests check-quick "$@" ;;
all) run_tests check-on-driver "$@" ;;
esac
