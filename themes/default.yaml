# Every colour has a contrast of at least 3:1 with both black and white, because
# Windows and tmux do not tell a program which of the two the background is.
text: plain
muted: "#808080"
border: "#808080"
focus: "bold #0087d7"
heading: bold
key: "bold #0087d7"
selected: reverse
measured: "#0087d7"
coarse: "#008787"
imputed: "#d75f00"
outage: "#af5fd7"
missing: "bold #ff005f"
good: "#00875f"
warning: "#af8700"
error: "bold #ff005f"
overlay: "#5f875f"
band: "#50627a"
second: "#00875f"
third: "#d75faf"
fourth: "#af8700"
fifth: "#875fff"
# The ramps fill whole cells, so the background does not matter. Sequential follows Matplotlib's inferno.
sequential: "#08061a #280b54 #57106e #87216b #bc3754 #e45a31 #f98e09 #f9cb35 #fcffa4"
diverging: "#b4f0ff #41b0e6 #2070b4 #1c3c64 #16161e #642828 #be4620 #f59623 #ffeb96"
