package synth

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store"
)

// PricesPath is the demo's file of market prices, per hour in EUR/MWh.
func PricesPath(folders store.Folders) string {
	return filepath.Join(filepath.Dir(folders.Mapped), "synthetic_prices.csv")
}

// writePrices makes power dear when people are busy, and cheap or less than free when the sun shines.
func (w *weather) writePrices(random *rand.Rand, path string) error {
	text := []byte("time_utc,price\n")
	wind := newDrift(36)
	for row := 0; row < w.grid.Len; row += stepsPerHour {
		middle := row + stepsPerHour/2
		price := 85 + 28*w.activity[middle] - 150*w.sun[middle] + 25*wind.next(random)
		text = fmt.Appendf(text, "%s,%.2f\n", w.grid.At(row).Time().Format(time.DateTime), price)
	}
	return disk.WriteSynced(path, text)
}
