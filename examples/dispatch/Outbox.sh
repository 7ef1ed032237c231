# shellcheck shell=bash
# Labels that wait for the courier. The same label is never queued twice.
labels=()

queue() {
    local label
    for label in "${labels[@]}"; do
        [[ $label != "$1" ]] || return 1
    done
    labels+=("$1")
}

next_label() { echo "${labels[0]}"; }
