# shellcheck shell=bash
# The fixture behind version-1.jsonl, a recording that every release must replay. Change neither.

add() { items+=("$1"); }

count() { slim_return "${#items[@]}"; }

query() {
    local item
    for item in "${items[@]}"; do slim_row name "$item"; done
}

pay() { slim_fail "The till is closed"; }
