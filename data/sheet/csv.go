package sheet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// blockBytes is the text in a batch.
	blockBytes = 1 << 20
	// maxRowBytes has room for 100,000 columns.
	maxRowBytes = 4 << 20
	separators  = ";\t|,"
)

// CSV reads UTF-8 text, or UTF-16 with a byte order mark.
type CSV struct {
	// Separator is by default the one of ; tab | and , that makes the first rows equally long.
	Separator string `yaml:"separator,omitempty"`
}

// Validate implements the loader's check.
func (c *CSV) Validate() error {
	if len(c.Separator) > 1 || strings.ContainsAny(c.Separator, "\"\r\n\x00") {
		return errors.New(`the separator must be one character, such as ";" or "\t"`)
	}
	return nil
}

// Read implements Reader.
func (c *CSV) Read(_ context.Context, file File, visit func(*Sheet) error) error {
	handle, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	blocks := blockReader{in: transform.NewReader(handle, unicode.BOMOverride(transform.Nop))}
	// A small file needs no large block. Text from UTF-16 grows by half at most.
	blocks.size = int(min(2*info.Size()+4096, blockBytes))
	done := func() float64 { return position(handle) / float64(max(info.Size(), 1)) }
	first, err := blocks.next()
	if err != nil {
		return err
	} else if strings.ContainsRune(first, 0) {
		return errors.New("it is not text; save it as CSV in UTF-8")
	}
	separator := cmp.Or(c.Separator, findSeparator(first))[0]
	return visit(&Sheet{DecimalComma: separator != ',', Done: done, Batches: func(yield func(Batch, error) bool) {
		block := first
		line := 1
		for err == nil && block != "" && yield(splitBlock(block, line, separator), nil) {
			line += strings.Count(block, "\n")
			if block, err = blocks.next(); err != nil {
				yield(nil, fmt.Errorf("line %d: %w", line, err))
			}
		}
	}})
}

// position returns how many bytes of a file have been read.
func position(file *os.File) float64 {
	offset, _ := file.Seek(0, io.SeekCurrent) // it is only for showing progress
	return float64(offset)
}

// blockReader cuts text at the ends of rows.
type blockReader struct {
	in      io.Reader
	size    int
	pending []byte
}

// next returns the empty string at the end.
func (r *blockReader) next() (string, error) {
	for {
		have := len(r.pending)
		r.pending = slices.Grow(r.pending, r.size)[:have+r.size]
		n, err := io.ReadFull(r.in, r.pending[have:])
		r.pending = r.pending[:have+n]
		end := len(r.pending)
		if err == nil {
			end = endOfRows(r.pending)
		} else if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return "", err
		}
		if end > 0 || err != nil {
			block := string(r.pending[:end])
			r.pending = r.pending[:copy(r.pending, r.pending[end:])]
			if !strings.Contains(block, "\n") {
				block = strings.ReplaceAll(block, "\r", "\n")
			}
			return block, nil
		} else if len(r.pending) > maxRowBytes {
			return "", fmt.Errorf("a row is over the limit of %d MiB, or a quote is never closed", maxRowBytes>>20)
		}
	}
}

// endOfRows finds the last line end that is outside quotes, or else the last of all: one stray quote must not join a file's rows.
func endOfRows(text []byte) int {
	mark := byte('\n')
	if bytes.IndexByte(text, mark) < 0 {
		mark = '\r'
	}
	last := bytes.LastIndexByte(text, mark) + 1
	end := last
	quotes := bytes.Count(text[:last], []byte{'"'})
	for lines := 0; quotes%2 == 1 && end > 0 && lines < 1000; lines++ {
		before := bytes.LastIndexByte(text[:end-1], mark) + 1
		end, quotes = before, quotes-bytes.Count(text[before:end], []byte{'"'})
	}
	if quotes%2 == 1 {
		return last
	}
	return end
}

func findSeparator(text string) string {
	const sampleRows = 100
	best := ","
	most := 0
	for _, separator := range []byte(separators) {
		rows := 0
		lengths := map[int]int{}
		_ = splitBlock(text, 1, separator)(func(_ int, cells []string) error {
			lengths[len(cells)]++
			if len(cells) > 1 && lengths[len(cells)] > most {
				best = string(separator)
				most = lengths[len(cells)]
			}
			rows++
			if rows == sampleRows {
				return io.EOF
			}
			return nil
		})
	}
	return best
}

func splitBlock(block string, firstLine int, separator byte) Batch {
	quoted := strings.HasPrefix(block, `"`) || strings.Contains(block, `"`) &&
		(strings.Contains(block, string(separator)+`"`) || strings.Contains(block, "\n\"") || strings.Contains(block, ` "`))
	if quoted {
		return func(visit func(int, []string) error) error { return splitQuoted(block, firstLine, separator, visit) }
	}
	// Without quoted cells, which is the rule, cutting the text is three times as fast as encoding/csv.
	return func(visit func(int, []string) error) error {
		var cells []string
		line := firstLine
		for row := range strings.Lines(block) {
			row = strings.TrimRight(row, "\r\n")
			cells = cells[:0]
			from := 0
			for i := range len(row) {
				if row[i] == separator {
					cells = append(cells, row[from:i])
					from = i + 1
				}
			}
			cells = append(cells, row[from:])
			if row != "" {
				if err := visit(line, cells); err != nil {
					return err
				}
			}
			line++
		}
		return nil
	}
}

func splitQuoted(block string, firstLine int, separator byte, visit func(int, []string) error) error {
	reader := csv.NewReader(strings.NewReader(block))
	reader.Comma = rune(separator)
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t' && separator != ' '
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		for _, cell := range cells {
			// Lazy quotes would take all the rows that follow as the rest of this cell.
			if strings.Contains(cell, "\n") && strings.Count(cell, string(separator)) >= max(len(cells)-1, 2) {
				return fmt.Errorf("line %d: a quote is never closed", firstLine+line-1)
			}
		}
		if err := visit(firstLine+line-1, cells); err != nil {
			return err
		}
	}
}
