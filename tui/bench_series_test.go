package tui

import (
	"strings"
	"testing"
)

// BenchmarkSeriesKeys times each key of Series until its frame, with the band and then against three pins.
func BenchmarkSeriesKeys(b *testing.B) {
	keys := strings.Fields("l l + + > > < n N P - - K K h ] [ 0 G g")
	d := exploreInColour(b, benchFolders(b))
	for _, name := range []string{"band", "pins"} {
		if name == "pins" {
			d.press("1", "c").plotHome(1).press("c").option("pin the").press("method", "enter", "]")
		}
		b.Run(name, func(b *testing.B) {
			d.plotHome(d.at.Homes.Rows[0].ID)
			var times latencies
			for b.Loop() {
				for _, key := range keys {
					times.measure(func() { d.send(keyNamed(key)) })
					d.settle()
				}
			}
			for range 20 {
				times.measure(func() { d.send(keyNamed("]")) })
				d.settle()
			}
			times.report(b)
			b.ReportMetric(peakMegabytes(), "MB-peak")
		})
	}
}
