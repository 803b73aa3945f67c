#!/usr/bin/env bash
# Makes audit.png: a scripted history of four tasks, made under the real hooks. Needs scopehooks and chromium on PATH.
set -euo pipefail
picture=$(cd "$(dirname "$0")" && pwd)/audit.png
cd "$(mktemp -d)"
export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 SCOPEHOOKS_WORKER=0
git config --global user.name Agent && git config --global user.email agent@example.com
git init -q -b main shop && cd shop
declare -A scope=([orders-api]=api/orders [checkout-ui]=web/checkout [search]=api/search [guides]=docs/guides)
declare -A work=([orders-api]='Store totals' [checkout-ui]='Redo the cart' [search]='Rank results' [guides]='Explain refunds')
mkdir -p "${scope[@]}" db/migrations && echo shop >README.md && git add . && git commit -qm Start
scopehooks install >/dev/null
for task in "${!scope[@]}"; do scopehooks claim "$task" "${scope[$task]}/" >/dev/null; done
start=$(date +%s)
order=(orders-api checkout-ui search orders-api guides checkout-ui orders-api search checkout-ui)
for n in $(seq 30); do
    task=${order[n % 9]}
    export GIT_COMMITTER_DATE="$((start + 50 * n)) +0000"
    echo "$n" >>"${scope[$task]}/part$((n % 7))"
    case $n in
    12) echo x >db/migrations/0007_totals.sql && SCOPEHOOKS_TASK=$task scopehooks claim "$task" --adopt db/migrations/0007_totals.sql ;;
    17) echo x >>README.md && git commit -qm 'Update the README' README.md ;;
    24) echo x | tee -a web/checkout/cart.js web/checkout/part1 && git add . &&
        git -c core.hooksPath=/dev/null commit -qm 'Add order totals' -m "Scope-Task: $task" && continue ;;
    esac
    scopehooks commit -q -m "${work[$task]}, step $n" --task "$task"
done >/dev/null
scopehooks audit --format html --fail-on never main~31..main >../audit.html
[ "$(id -u)" != 0 ] || sandbox=--no-sandbox
chromium --headless ${sandbox:+"$sandbox"} --disable-background-networking --hide-scrollbars --window-size=1280,780 \
    --screenshot="$picture" "file://$HOME/audit.html#open=$(git rev-parse ':/Add order totals')" 2>/dev/null
