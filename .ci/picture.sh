#!/usr/bin/env bash
# Takes docs/explorer.png from the real program on the demo. Needs Go and tmux.
set -euo pipefail
cd "$(dirname "$0")/.."

lines=38
scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/tmux" "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT

go build -o "$scratch/etd" ./cmd/etd
GOBIN=$scratch go install github.com/charmbracelet/freeze@v0.2.2
(cd "$scratch" && ./etd demo --no-ui >/dev/null 2>&1)

terminal new-session -d -x 136 -y "$lines" -c "$scratch" \
  "TERM=xterm-256color COLORTERM=truecolor CI= ./etd --theme default etd-demo"
sleep 2
for keys in ":" "home 14" Enter 2 v "heat pump and booster" Enter Tab t "16 jul 04:00" Enter 0 ""; do
  terminal send-keys -- "$keys"
  sleep 0.4
done
# A line at a time, because tmux does not repeat a colour that carries over from the line before.
for line in $(seq 0 $((lines - 1))); do
  terminal capture-pane -e -p -S "$line" -E "$line"
done > "$scratch/screen"

# Freeze does not know the codes for the default colours, so it gets its own in their place.
sed -e 's/\[39m/[38;2;196;196;196m/g' -e 's/\[49m/[48;2;23;23;23m/g' "$scratch/screen" |
  "$scratch/freeze" --language ansi --font.size 5 --line-height 1.15 --padding 6 --output docs/explorer.png
