package dialog

import (
	"slices"
	"testing"
)

func TestSearchPutsWholeWordsFirst(t *testing.T) {
	choices := []Choice{
		{Label: "pumped storage"},
		{Label: "boiler", Detail: "beside the pump"},
		{Label: "Home 3", Keywords: "PUMP"},
		{Label: "Heat pump"},
		{Label: "plump"},
		{Label: "gas"},
	}
	for typed, want := range map[string][]int{
		"":          {0, 1, 2, 3, 4, 5},
		"pump":      {3, 2, 0, 1, 4},
		"pump heat": {3},
		"xyz":       nil,
	} {
		if got := search(choices, typed); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", typed, got, want)
		}
	}
}
