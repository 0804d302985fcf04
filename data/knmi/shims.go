// Package knmi has moved to data/internal/knmi. // SHIM
package knmi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/knmi"
)

type (
	Station      = knmi.Station
	Observations = knmi.Observations
)

const (
	SyntheticMark  = knmi.SyntheticMark
	FortnightHours = data.FortnightHours
	Service        = "https://www.daggegevens.knmi.nl/klimatologie/uurgegevens"
)

var (
	ReadFolder       = knmi.ReadFolder
	Find             = knmi.Find
	Nearest          = knmi.Nearest
	Covering         = knmi.Covering
	Stations         = knmi.Stations
	ErrNoFiles       = knmi.ErrNoFiles
	ErrNoHours       = knmi.ErrNoHours
	ColdestFortnight = data.ColdestFortnight
)

func FetchYear(ctx context.Context, address string, station, year int) ([]byte, error) {
	folder, err := os.MkdirTemp("", "knmi")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	june := data.StampOf(time.Date(year, time.June, 1, 0, 0, 0, 0, time.UTC))
	download := knmi.Download{Address: address, Folder: folder}
	_, absent, err := download.Complete(ctx, Station{Number: station}, nil, data.Period{First: june, Last: june})
	if err := errors.Join(append(absent, err)...); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(folder, fmt.Sprintf("knmi_%d_%d.txt", station, year)))
}
