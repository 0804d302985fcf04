package source

import (
	"strings"
	"testing"
)

// The last character of an Energy Identification Code follows from the others, so a slip in one shows.
func TestEveryAreaCodeHasItsCheckCharacter(t *testing.T) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-"
	for name, code := range areas {
		sum := 0
		for i, character := range code[:15] {
			sum += (16 - i) * strings.IndexRune(alphabet, character)
		}
		if want := code[:15] + string(alphabet[36-(sum-1)%37]); code != want {
			t.Errorf("%s is %s, want %s", name, code, want)
		}
	}
}
