package analysis

import (
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
)

func FuzzSizes(f *testing.F) {
	f.Add("250, 10,10")
	f.Add("0,-1,1e3")
	f.Add(" ")
	f.Fuzz(func(t *testing.T, text string) {
		sizes, err := parseSizes(text)
		if err != nil {
			return
		}
		again, err := parseSizes(data.List(sizes))
		if err != nil || !slices.Equal(again, sizes) || !slices.IsSorted(sizes) || sizes[0] < 1 {
			t.Errorf("%q gives %v, and those %v: %v", text, sizes, again, err)
		}
	})
}
