package importer_test

import (
	"testing"
	"time"
)

func TestAWrongFactorThatGoesOnDoesNotStopALaterDelivery(t *testing.T) {
	const sound = 100 // rows, after which the meter counts Wh for kWh
	deliver := func(d *desk, from, rows int) string {
		start := monday.Add(time.Duration(from) * quarter)
		return d.series("a.csv", "t,v", start, quarter, rows, func(row int, _ time.Time) any {
			return 200 + 0.25*float64(min(from+row, sound)) + 250*float64(max(from+row-sound, 0))
		})
	}
	d := newDesk(t, oneMeter("", ""))
	d.imports(deliver(d, 0, sound+40))
	d.imports(deliver(d, sound+40, 60), "extended 1 household")

	d = newDesk(t, oneMeter("", ""))
	d.imports(deliver(d, 0, sound))
	d.refuses(deliver(d, sound, 60), "check its input_units")
}
