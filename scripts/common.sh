# shellcheck shell=bash
# What demo, test and bench share. Source it from the repository's root.

# install_packages STEP...: installs what scripts/packages.txt lists for these steps and is missing.
install_packages() {
    local wanted missing=() package sudo=()
    mapfile -t wanted < <(awk -v steps=" $* " 'index(steps, " " $1 " ") { print $2 }' \
        scripts/packages.txt | sort -u)
    if ! command -v apt-get >/dev/null; then
        list_missing_elsewhere "${wanted[@]}"
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        sudo=(sudo)
        if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || [[ -t 0 ]]; }; then
            echo "These packages are missing, and only root can install them: ${missing[*]}"
            echo "Going on without them."
            return
        fi
    fi
    echo "Installing with apt-get: ${missing[*]}"
    "${sudo[@]}" apt-get -qq update || true
    # A release may lack some; the tests that need those then report a skip.
    local available=()
    for package in "${missing[@]}"; do
        if apt-cache policy "$package" | grep 'Candidate: [0-9]' >/dev/null; then
            available+=("$package")
        else
            echo "This release has no package $package."
        fi
    done
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install -y --no-install-recommends "${available[@]}" >/dev/null ||
        echo "The installation failed. Going on with what is there."
}

# Without apt, what the build cannot do without is looked for directly.
list_missing_elsewhere() {
    local missing=() program header
    for program in cmake cc; do
        command -v "$program" >/dev/null || missing+=("$program")
    done
    for header in sqlite3.h jansson.h perfmon/pfmlib.h; do
        echo "#include <$header>" | cc -E -x c - >/dev/null 2>&1 || missing+=("$header")
    done
    command -v mpicc >/dev/null || echo "There is no mpicc, so MPI will be left out."
    echo "Nothing is installed on this system. On Debian, the packages would be: $*"
    if ((${#missing[@]})); then
        echo "Missing: ${missing[*]}" >&2
        exit 1
    fi
}

# configure FOLDER CMAKE_ARGUMENT...
configure() {
    local generator=()
    if [[ ! -f $1/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
    cmake -S . -B "$1" "${generator[@]}" "${@:2}"
}

cpu_count() { env -u OMP_NUM_THREADS nproc; }

# compile FOLDER [CMAKE_ARGUMENT...]: shows the output only if it fails.
compile() {
    echo "Building in $1 ..."
    cmake --build "$1" --parallel "$(cpu_count)" "${@:2}" >"$1/build.log" 2>&1 || {
        tail -n 100 "$1/build.log" >&2
        return 1
    }
}

# Lets Open MPI start as root, and on fewer cores than ranks.
allow_mpi_here() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1
}
