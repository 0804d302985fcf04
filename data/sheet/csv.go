package sheet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// blockBytes is the text in a batch, and leastBlockBytes that for a file whose size is not known.
	blockBytes      = 1 << 20
	leastBlockBytes = 4096
	// maxRowBytes has room for 100,000 columns.
	maxRowBytes = 4 << 20
	separators  = ";\t|,"
)

// NewCSV returns the reader of UTF-8 text, and of UTF-16 with a byte order mark.
// An empty separator stands for the one of ; tab | and , that makes the first rows equally long.
// Text that is a log of P1 telegrams gives a row for each.
func NewCSV(separator string) Reader { return &csvReader{Separator: separator} }

type csvReader struct {
	Separator string `yaml:"separator,omitempty"`
}

// Validate implements the loader's check.
func (c *csvReader) Validate() error {
	if len(c.Separator) > 1 || strings.ContainsAny(c.Separator, "\"\r\n\x00") {
		return errors.New(`the separator must be one character, such as ";" or "\t"`)
	}
	return nil
}

// Read implements Reader.
func (c *csvReader) Read(_ context.Context, file File, visit func(*Sheet) error) error {
	handle, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return err
	}

	blocks := &blockReader{
		in: transform.NewReader(handle, unicode.BOMOverride(transform.Nop)),
		// A small file needs no large block. Text from UTF-16 grows by half at most.
		size: int(min(2*info.Size()+leastBlockBytes, blockBytes)),
	}
	first, err := blocks.next()
	if err != nil {
		return err
	}
	done := func() float64 { return float64(position(handle)) / float64(max(info.Size(), 1)) }
	if telegramLine.MatchString(first[:min(len(first), leastBlockBytes)]) {
		telegrams := telegramSheet(io.MultiReader(strings.NewReader(first), bytes.NewReader(blocks.pending), blocks.in))
		telegrams.Done = done
		return visit(telegrams)
	}
	if strings.ContainsRune(first, 0) {
		return errors.New("it is not text; save it as CSV in UTF-8")
	}
	separator := cmp.Or(c.Separator, findSeparator(first))[0]
	return visit(&Sheet{
		Batches:      blocks.batches(first, separator),
		DecimalComma: separator != ',',
		Done:         done,
	})
}

// position returns how many bytes of a file have been read.
func position(file *os.File) int64 {
	offset, _ := file.Seek(0, io.SeekCurrent) // it is only for showing progress
	return offset
}

// blockReader cuts text at the ends of rows.
type blockReader struct {
	in      io.Reader
	size    int
	pending []byte
}

// batches has one for a block that was read already, and one for each that follows.
func (r *blockReader) batches(first string, separator byte) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		block := first
		line := 1
		for block != "" && yield(splitBlock(block, line, separator), nil) {
			line += strings.Count(block, "\n")
			var err error
			if block, err = r.next(); err != nil {
				yield(nil, fmt.Errorf("line %d: %w", line, err))
				return
			}
		}
	}
}

// next returns the empty string at the end.
func (r *blockReader) next() (string, error) {
	for {
		have := len(r.pending)
		r.pending = slices.Grow(r.pending, r.size)[:have+r.size]
		n, err := io.ReadFull(r.in, r.pending[have:])
		r.pending = r.pending[:have+n]
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return r.take(len(r.pending)), nil
		}
		if err != nil {
			return "", err
		}
		if end := endOfRows(r.pending); end > 0 {
			return r.take(end), nil
		}
		if len(r.pending) > maxRowBytes {
			return "", fmt.Errorf("a row is over the limit of %d MiB, or a quote is never closed", maxRowBytes>>20)
		}
	}
}

// take cuts a block from the pending text. The line ends of an old Mac become the usual ones.
func (r *blockReader) take(length int) string {
	block := string(r.pending[:length])
	r.pending = r.pending[:copy(r.pending, r.pending[length:])]
	if !strings.Contains(block, "\n") {
		return strings.ReplaceAll(block, "\r", "\n")
	}
	return block
}

// endOfRows finds the last line end that is outside quotes, or else the last of all:
// one stray quote must not join a file's rows.
func endOfRows(text []byte) int {
	const mostLinesInCell = 1000
	mark := byte('\n')
	if bytes.IndexByte(text, mark) < 0 {
		mark = '\r'
	}
	last := bytes.LastIndexByte(text, mark) + 1
	end := last
	quotes := bytes.Count(text[:last], []byte{'"'})
	for lines := 0; quotes%2 == 1 && end > 0 && lines < mostLinesInCell; lines++ {
		before := bytes.LastIndexByte(text[:end-1], mark) + 1
		quotes -= bytes.Count(text[before:end], []byte{'"'})
		end = before
	}
	if quotes%2 == 1 {
		return last
	}
	return end
}

// findSeparator returns the one that gives the most of the first rows one length.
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

// hasQuotedCell reports a quote at the start of a cell. One anywhere else is a letter like any other.
func hasQuotedCell(block string, separator byte) bool {
	if !strings.Contains(block, `"`) {
		return false
	}
	follows := func(mark byte) bool { return strings.Contains(block, string(mark)+`"`) }
	return block[0] == '"' || follows(separator) || follows('\n') || follows(' ')
}

func splitBlock(block string, firstLine int, separator byte) Batch {
	if hasQuotedCell(block, separator) {
		return func(visit func(int, []string) error) error { return splitQuoted(block, firstLine, separator, visit) }
	}
	// Without quoted cells, which is the rule, cutting the text is three times as fast as encoding/csv.
	return func(visit func(int, []string) error) error {
		var cells []string
		line := firstLine
		for row := range strings.Lines(block) {
			row = withoutLineEnd(row)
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

// withoutLineEnd does what strings.TrimRight would, which prepares its set of characters anew for every row.
func withoutLineEnd(row string) string {
	for row != "" && (row[len(row)-1] == '\n' || row[len(row)-1] == '\r') {
		row = row[:len(row)-1]
	}
	return row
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
		}
		if err != nil {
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
