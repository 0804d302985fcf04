package sheet_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// A watch stores the telegrams that it took and splits them again later, so none may be lost or changed by that.
func FuzzSplitTelegrams(f *testing.F) {
	sound := storetest.Telegrams(1, time.Date(2024, time.January, 8, 9, 0, 0, 0, time.UTC), 10*time.Second, 2)
	f.Add(sound[0] + sound[1])
	f.Add(sound[0][:100] + "\n" + strings.ReplaceAll(sound[1], "\r\n", "\n"))
	f.Add(strings.TrimRight(sound[0], "0123456789ABCDEF\r\n")) // older meters give no checksum
	f.Fuzz(func(t *testing.T, text string) {
		taken, _ := sheet.SplitTelegrams(text)
		var stored strings.Builder
		for _, telegram := range taken {
			stored.WriteString(telegram.Text)
		}
		again, damaged := sheet.SplitTelegrams(stored.String())
		if damaged > 0 || !slices.Equal(again, taken) {
			t.Errorf("%q became %q, and %d damaged", taken, again, damaged)
		}
	})
}
