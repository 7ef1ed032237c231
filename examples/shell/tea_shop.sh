# shellcheck shell=bash
# The rules of a small tea shop. Nothing here knows about FitNesse. Amounts are in cents.

max_grams=10000

# product NAME prints its cents, grams and shelf.
product() {
    case $1 in
        tea) echo 450 250 B2 ;;
        mug) echo 800 400 A1 ;;
        teapot) echo 2400 1500 C1 ;;
        kettle) echo 3900 2000 A3 ;;
        *) echo "the shop does not sell $1" >&2 && return 2 ;;
    esac
}

product_cents() { product "$1" | cut -d ' ' -f 1; }
product_grams() { product "$1" | cut -d ' ' -f 2; }
product_shelf() { product "$1" | cut -d ' ' -f 3; }

money() { printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100)); }

# basket_discount TEAS MUGS TEAPOTS
basket_discount() {
    local free_teas=$(($1 / 3)) half_price_mugs=$(($2 < $3 ? $2 : $3))
    echo $((free_teas * $(product_cents tea) + half_price_mugs * $(product_cents mug) / 2))
}

fits_one_parcel() { (($1 <= max_grams)); }

# shipping_fee ZONE GRAMS ORDER_CENTS
shipping_fee() {
    local further_kilograms=$((($2 - 1) / 1000))
    case $1 in
        domestic) echo $(($3 >= 5000 ? 0 : 490 + 100 * further_kilograms)) ;;
        europe) echo $((990 + 250 * further_kilograms)) ;;
        world) echo $((1990 + 600 * further_kilograms)) ;;
        *) echo "there is no zone $1" >&2 && return 2 ;;
    esac
}

# items_in_each_parcel QUANTITY NAME
items_in_each_parcel() {
    local left most=$((max_grams / $(product_grams "$2")))
    for ((left = $1; left > 0; left -= most)); do
        echo $((left < most ? left : most))
    done
}

# picking_list NAME... prints a line for each stop: quantity, shelf and name.
picking_list() {
    local name
    for name; do echo "$(product_shelf "$name") $name"; done | sort | uniq -c
}
