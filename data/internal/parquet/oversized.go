package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	spec "github.com/apache/arrow/go/v17/parquet"

	"github.com/etd-explorer/etd/data"
)

// A cell cannot hold a date such as 9999-12-31, which databases write for "no end", nor an unsigned number from
// 2^63 on. A column that has one is read as text. Only ReadingDate has to fit.

var errOversized = errors.New("a value does not fit")

var errFarDate = fmt.Errorf("%w: a date lies outside the years 1678 to 2261", errOversized)

// julianDayOf1970 is for INT96 stamps, which have the nanoseconds of a day and then its Julian number.
const julianDayOf1970 = 2440588

// spellOutOversized makes text of the columns that need it.
// It reads only those that can need it, and for which the statistics do not tell.
func (f *File) spellOutOversized() {
	if f.ours {
		return
	}
	for i := range f.leaves {
		l := &f.leaves[i]
		if l.canBeOversized() && l.Name != data.ReadingDate && f.hasOversized(i) {
			l.spelledFrom = l.Kind
			l.Kind = Text
		}
	}
}

func (l *leaf) canBeOversized() bool {
	if l.Kind == List || l.unreadable != nil {
		return false
	}
	return l.tick > 1 || l.physical == spec.Types.Int96 || l.unsigned && l.physical == spec.Types.Int64
}

func (f *File) hasOversized(column int) bool {
	l := &f.leaves[column]
	var values Column
	const batchRows = 1 << 20
	for _, batch := range f.Batches(batchRows) {
		for _, p := range batch.parts {
			var err error
			if chunk := &p.group.chunks[column]; chunk.bounded {
				err = l.normalise([]uint64{chunk.low, chunk.high})
			} else {
				err = batch.read(l.Field, &values)
			}
			// Any other error is for whoever needs the column.
			if errors.Is(err, errOversized) {
				return true
			}
		}
	}
	return false
}

// splitInt96 returns the day since 1970, and the time of that day.
func splitInt96(value []byte) (day int64, sinceMidnight time.Duration) {
	day = int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianDayOf1970
	return day, time.Duration(binary.LittleEndian.Uint64(value))
}

func (l *leaf) cellOfInt96(value []byte, column *Column) (uint64, error) {
	day, sinceMidnight := splitInt96(value)
	if l.Kind == Text {
		moment := time.Unix(day*int64(data.Day/time.Second), int64(sinceMidnight))
		return column.addWord(l.spellMoment(moment)), nil
	}
	const furthestDay = math.MaxInt64/int64(data.Day) - 1
	if day > furthestDay || day < -furthestDay {
		return 0, errFarDate
	}
	return uint64(day*int64(data.Day) + int64(sinceMidnight)), nil
}

// spellNumbers turns numbers as stored into cells of a Text column.
func (l *leaf) spellNumbers(cells []uint64, column *Column) {
	for i, cell := range cells {
		var text []byte
		switch l.spelledFrom {
		case Date:
			text = time.Unix(0, 0).UTC().AddDate(0, 0, int(int32(cell))).AppendFormat(nil, time.DateOnly)
		case Time:
			perSecond := int64(time.Second / l.tick)
			text = l.spellMoment(time.Unix(int64(cell)/perSecond, int64(cell)%perSecond*int64(l.tick)))
		default:
			text = strconv.AppendUint(nil, cell, 10)
		}
		cells[i] = column.addWord(text)
	}
}

// spellMoment writes a moment as a [data.Stamp] does, unless it has to say that it is in UTC.
func (l *leaf) spellMoment(moment time.Time) []byte {
	layout := "2006-01-02 15:04"
	if l.zoned {
		layout = time.RFC3339Nano
	} else if moment.Second() != 0 || moment.Nanosecond() != 0 {
		layout += ":05.999999999"
	}
	return moment.UTC().AppendFormat(nil, layout)
}
