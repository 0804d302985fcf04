package export

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// textFormat is a line per row, with some bytes before each cell and at the end.
type textFormat struct {
	header    string
	before    []string
	end, null string
	timeQuote string
	dateTime  byte // between a date and its time
	quote     func(string) string
}

func newCSV(fields []store.Field) *textFormat {
	f := &textFormat{end: "\n", dateTime: ' ', quote: quoteCSV}
	for i, field := range fields {
		separator := ","
		if i == 0 {
			separator = ""
		}
		f.before = append(f.before, separator)
		f.header += separator + quoteCSV(field.Name)
	}
	f.header += f.end
	return f
}

// AsCSVText puts an apostrophe before text that a spreadsheet would run as a formula.
func AsCSVText(text string) string {
	if text != "" && strings.ContainsAny(text[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}

func quoteCSV(text string) string {
	text = AsCSVText(text)
	// A Dutch spreadsheet splits on semicolons.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func newJSONLines(fields []store.Field) *textFormat {
	f := &textFormat{end: "}\n", null: "null", timeQuote: `"`, dateTime: 'T', quote: quoteJSON}
	for i, field := range fields {
		separator := ","
		if i == 0 {
			separator = "{"
		}
		f.before = append(f.before, separator+quoteJSON(field.Name)+":")
	}
	return f
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return string(quoted)
}

const (
	// blockCells is how much one task formats, about 200 kB.
	blockCells = 1 << 15
	// blocksPerCore is enough to keep the cores busy between two writes.
	blocksPerCore = 8
)

// writeText formats blocks of rows on all cores, while the blocks before them are written.
func writeText(ctx context.Context, out io.Writer, f *textFormat, source Source) (rows int64, err error) {
	if _, err := io.WriteString(out, f.header); err != nil {
		return 0, err
	}
	var writing errgroup.Group
	blocks := make([][]byte, blocksPerCore*runtime.GOMAXPROCS(0))
	written := make([][]byte, len(blocks))
	err = source.Each(ctx, func(columns []*store.Column) error {
		length := columns[0].Len()
		size := blockCells/len(columns) + 1
		rows += int64(length)
		for start := 0; start < length; start += size * len(blocks) {
			count := min((length-start+size-1)/size, len(blocks))
			err := parallel.Each(ctx, count, func(i int) error {
				from := start + i*size
				blocks[i] = f.appendRows(blocks[i][:0], columns, from, min(from+size, length))
				return nil
			})
			if err != nil {
				return err
			}
			if err := writing.Wait(); err != nil {
				return err
			}
			blocks, written = written, blocks
			ready := written[:count]
			writing.Go(func() error { return writeBlocks(out, ready) })
		}
		return nil
	})
	lastWrite := writing.Wait() // also after an error, before the file is abandoned
	if err != nil {
		return rows, err
	}
	return rows, lastWrite
}

func writeBlocks(out io.Writer, blocks [][]byte) error {
	for _, block := range blocks {
		if _, err := out.Write(block); err != nil {
			return err
		}
	}
	return nil
}

// cellMemory is a column's last text or day, since those repeat from row to row.
type cellMemory struct {
	key  int64
	text string
}

func (f *textFormat) appendRows(b []byte, columns []*store.Column, from, to int) []byte {
	cells := make([][]int64, len(columns))
	memory := make([]cellMemory, len(columns))
	for i, column := range columns {
		cells[i] = column.Ints()
		memory[i].key = store.NullInt
	}
	for row := from; row < to; row++ {
		for i, column := range columns {
			b = appendShort(b, f.before[i])
			cell := cells[i][row]
			last := &memory[i]
			switch {
			case column.Kind == store.Float:
				b = f.appendFloat(b, math.Float64frombits(uint64(cell)))
			case cell == store.NullInt:
				b = append(b, f.null...)
			case column.Kind == store.Time:
				b = f.appendStamp(b, data.Stamp(cell), last)
			case column.Kind == store.Bool:
				b = strconv.AppendBool(b, cell != 0)
			default:
				if cell != last.key {
					*last = cellMemory{key: cell, text: column.Text(row)}
					if column.Kind != store.Int {
						last.text = f.quote(last.text)
					}
				}
				b = appendShort(b, last.text)
			}
		}
		b = appendShort(b, f.end)
	}
	return b
}

// fractions has the digits of each number of thousandths, and how many of those are written.
// One always is, so that readers see a column of floats.
var fractions = func() (all [1000]struct {
	digits [3]byte
	length uint8
}) {
	for i := range all {
		all[i].digits = [3]byte{'0' + byte(i/100), '0' + byte(i/10%10), '0' + byte(i%10)}
		all[i].length = uint8(1 + data.OneIf(i%100 != 0) + data.OneIf(i%10 != 0))
	}
	return all
}()

// appendFloat gives the fewest digits that read back the same. Meters have three decimals, which is much quicker.
func (f *textFormat) appendFloat(b []byte, v float64) []byte {
	size := math.Abs(v)
	const exactBelow = 1e12 // With three decimals, these have the 15 digits that a float always keeps.
	thousandths := int64(size*1000 + 0.5)
	if size < exactBelow && float64(thousandths)/1000 == size {
		if v < 0 {
			b = append(b, '-')
		}
		if whole := thousandths / 1000; whole < 10 {
			b = append(b, '0'+byte(whole))
		} else {
			b = strconv.AppendInt(b, whole, 10)
		}
		part := &fractions[thousandths%1000]
		return append(b, '.', part.digits[0], part.digits[1], part.digits[2])[:len(b)+1+int(part.length)]
	}
	switch {
	case math.IsNaN(v), math.IsInf(v, 0) && f.null != "":
		return append(b, f.null...)
	case size >= 1e-6 && size < 1e21: // as encoding/json has it
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(b, v, 'e', -1, 64)
}

func (f *textFormat) appendStamp(b []byte, s data.Stamp, last *cellMemory) []byte {
	if day := s.Floor(data.Day); int64(day) != last.key {
		*last = cellMemory{key: int64(day), text: f.timeQuote + day.Time().Format(time.DateOnly) + string(f.dateTime)}
	}
	since := time.Duration(int64(s) - last.key)
	b = append(b, last.text...)
	if since%time.Second != 0 {
		return append(s.Time().AppendFormat(b, "15:04:05.999999999"), f.timeQuote...)
	}
	h := byte(since / time.Hour)
	m := byte(since / time.Minute % 60)
	sec := byte(since / time.Second % 60)
	b = append(b, '0'+h/10, '0'+h%10, ':', '0'+m/10, '0'+m%10, ':', '0'+sec/10, '0'+sec%10)
	return appendShort(b, f.timeQuote)
}

// appendShort spares a call for what is mostly a separator, a digit or nothing.
func appendShort(b []byte, text string) []byte {
	switch len(text) {
	case 0:
		return b
	case 1:
		return append(b, text[0])
	}
	return append(b, text...)
}
