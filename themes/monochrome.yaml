muted: faint
border: faint
focus: bold
key: bold
measured: plain
coarse: plain
imputed: bold
outage: bold
missing: bold
good: plain
warning: bold
error: bold underline
overlay: faint
band: faint
second: plain
third: plain
fourth: plain
fifth: plain
