# Okabe and Ito's blue, vermilion, green and purple. Good and bad never differ as green and red.
focus: "bold #0072b2"
key: "bold #0072b2"
measured: "#0072b2"
coarse: "#009e73"
imputed: "#d55e00"
outage: "#cc79a7"
missing: bold
good: "#0072b2"
warning: "#d55e00"
error: "bold underline #d55e00"
overlay: "#808080"
