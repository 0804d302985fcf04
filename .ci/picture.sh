#!/usr/bin/env bash
# Takes docs/explorer.png from the real program on the demo. Needs Go and tmux.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/tmux" "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT

go build -o "$scratch/etd" ./cmd/etd
GOBIN=$scratch go install github.com/charmbracelet/freeze@v0.2.2
(cd "$scratch" && ./etd demo --no-ui >/dev/null 2>&1)

terminal new-session -d -x 118 -y 30 -c "$scratch" "TERM=xterm-256color CI= ./etd --theme default etd-demo"
for keys in "" ":" "home 4" Enter v "heat pump" Enter K t "15 dec" Enter - - l l l; do
  terminal send-keys -- "$keys"
  sleep 0.4
done
# A line at a time, because tmux does not repeat a colour that carries over from the line before.
for line in $(seq 0 29); do
  terminal capture-pane -e -p -S "$line" -E "$line"
done | "$scratch/freeze" --language ansi --font.size 7 --line-height 1.15 --padding 10 --output docs/explorer.png
