// Package packed is a sample for the rules in ../rules.go. The linter must report each line that ends in "refused",
// and no other.
package packed

import "errors"

const width, height = 80, 24 // refused

var (
	first, second      = two()
	left, right   int8 = 1, 2 // refused
)

func two() (int, int) { return 1, 2 }

func three() (int, int, error) { return 1, 2, errors.ErrUnsupported }

func assignments(list []int) {
	a, b := two()
	a, b = b, a
	list[a], list[b] = list[b], list[a]

	c, d := a, b                   // refused
	var e, f = c, d                // refused
	a, b = b, a+b                  // refused
	a, e, f = e, f, a              // refused
	for i, j := 0, 9; i < j; i++ { // refused
	}
}

func guards(a, b int) (err error) {
	if c := a + b; c > 0 {
	}
	if c, d := two(); d > 0 {
		a = c
	}
	if a, b, err = three(); err != nil {
	}
	switch c := a + b; {
	case c > 0:
	}

	if c := a + b; b > 0 { // refused
		a = c
	} else if d := a - b; a > 0 { // refused
		a = d
	} else {
	}
	if c, d := two(); a > 0 { // refused
		a = c + d
	}
	if c, _, _ := three(); a > 0 { // refused
		a = c
	}
	if _, _, err = three(); a > 0 { // refused
	}
	if a = b; a > 0 { // refused
	}
	if a += b; a > 0 { // refused
	}
	if a++; a > 0 { // refused
	}
	if two(); a > 0 { // refused
	}
	switch a = b; a { // refused
	}
	switch c := a + b; a { // refused
	case 0:
		a = c
	}
	return err
}

func ternary(n int) string {
	return map[bool]string{true: "home", false: "homes"}[n == 1] // refused
}

const long = "A line may have 120 columns, in which a tab counts as one. This line has just one more........." // refused
