package tui

import "testing"

func TestTheDesignPeakHasItsOptions(t *testing.T) {
	d := exploreDemo(t).press("7", "A", "design peak", "enter").sees("needs 10 homes")
	d.option("homes in a group").press("10,x", "enter").sees("must be whole numbers")
	d.press("ctrl+u", "20,300", "enter").option("design temperature").press("-12", "enter")
	d.press("o").sees("20,300", "-12 °C")
}
