# shellcheck shell=bash
# Orders of 100 or more get a tenth off.

set_order_total() {
    # Bash arithmetic would run any command in the text, so take nothing but digits.
    [[ $1 =~ ^[0-9]+$ ]] || slim_fail "The order total must be a whole number, not $1"
    total=$((10#$1))
}

amount_due() {
    echo $((total >= 100 ? total - total / 10 : total))
}
