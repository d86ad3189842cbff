# What the checks share. Each runs in a scratch folder, and leaves no process behind.
set -euo pipefail
checkout=$PWD
candela=$checkout/target/release/candela
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CONFIG_HOME=$scratch/config XDG_STATE_HOME=$scratch/state DBUS_SESSION_BUS_ADDRESS=disabled:
unset DISPLAY WAYLAND_DISPLAY

# A name that a shell or a template would expand.
awkward='my "shot" $(touch expanded) {{Param.X}}'
cp "$checkout"/assets/still-life.{obj,mtl} .
cp still-life.obj "$awkward.obj"

fail() {
    echo "error: $*" >&2
    exit 1
}

wait_until() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    fail "gave up waiting for: $*"
}

# Equal within float rounding.
same_image() {
    oiiotool "$1" --ch R,G,B "$2" --ch R,G,B --fail 1e-4 --warn 1e-4 --diff
}

has_a_picture() {
    oiiotool "$1" --ch R,G,B --printstats | awk '/StdDev/ { varies = $3 > 0.05 } END { exit !varies }'
}

start_xvfb() {
    Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp >display 2>/dev/null &
    wait_until test -s display
    export DISPLAY=:$(<display)
}

# Starts a command that opens Candela's window, and returns when that shows a finished render.
open_window() {
    "$@" --size=320x240 --spp=4 --status-lines >status &
    window=$!
    wait_until grep '"activity":"finished".*"samples":4' status
}
