package frame

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// LastAtWall takes the second pass of the hour that autumn repeats.
//
// SHIM
func LastAtWall(wall data.Stamp, zone *time.Location) data.Stamp {
	moment := wall.FromWall(zone)
	if later := moment.Add(time.Hour); later.Wall(zone) == wall {
		return later
	}
	return moment
}
