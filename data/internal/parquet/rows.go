package parquet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

// MaxTableRows is the most rows read at once: the longest grid with every row repeated.
const MaxTableRows = 2 * data.MaxGridRows

// ErrChanged marks a file that was replaced after its footer was read.
var ErrChanged = errors.New("the file changed while it was being read")

// Rows is a selection of rows, usually one household's, from one or more files.
type Rows struct {
	files []*File
	parts []part
}

// part is rows of one row group.
type part struct {
	file  *File
	group *rowGroup
	span
	picks []int32 // if not nil, only these rows, counted from span.from
}

func (p *part) len() int {
	if p.picks != nil {
		return len(p.picks)
	}
	return p.span.len()
}

// Rows selects the whole file.
func (f *File) Rows() Rows {
	rows := Rows{files: []*File{f}}
	for i := range f.groups {
		rows.parts = append(rows.parts, part{file: f, group: &f.groups[i], span: span{0, f.groups[i].rows}})
	}
	return rows
}

// Batches divides the whole file into selections of about a number of rows. There is at least one.
func (f *File) Batches(rows int) []Rows {
	var batches []Rows
	for _, whole := range f.Rows().parts {
		// Each batch has to skip the pages before it, so a large group gets few.
		for size := min(max(rows, whole.to/16), MaxTableRows); whole.from < whole.to; whole.from += size {
			p := whole
			p.to = min(p.from+size, p.to)
			batches = append(batches, Rows{files: []*File{f}, parts: []part{p}})
		}
	}
	if batches == nil {
		return []Rows{{files: []*File{f}}}
	}
	return batches
}

// Concat selects r's rows and then other's.
func (r Rows) Concat(other Rows) Rows {
	return Rows{files: slices.Concat(r.files, other.files), parts: slices.Concat(r.parts, other.parts)}
}

// Path names the first file, for messages.
func (r Rows) Path() string { return r.files[0].Path }

// Len is the number of rows.
func (r Rows) Len() (n int) {
	for i := range r.parts {
		n += r.parts[i].len()
	}
	return n
}

// Fields lists the columns of all files, in order of first appearance.
func (r Rows) Fields() []Field {
	var fields []Field
	for i, file := range r.files {
		for column, l := range file.leaves {
			earlier := slices.ContainsFunc(r.files[:i], func(f *File) bool { return f.leaf(l.Name) != nil })
			if !earlier && file.byName[l.Name] == column {
				field, _ := r.Field(l.Name)
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// Field finds a column by name.
func (r Rows) Field(name string) (field Field, ok bool) {
	for _, file := range r.files {
		if l := file.leaf(name); l != nil {
			field.Name = name
			ok = true
			field.Kind, _ = field.Kind.Unite(l.Kind)
		}
	}
	return field, ok
}

// Has reports whether there is a column with this name.
func (r Rows) Has(name string) bool {
	_, ok := r.Field(name)
	return ok
}

// IsByteWide reports whether a column is stored as 8-bit integers.
func (r Rows) IsByteWide(name string) bool {
	l := r.files[0].leaf(name)
	return l != nil && l.byteWide
}

// IsZoned reports whether a column's timestamps are stored as being in UTC.
func (r Rows) IsZoned(name string) bool {
	l := r.files[0].leaf(name)
	return l != nil && l.zoned && l.Kind == Time
}

// TimeOfDayUnit returns what a column's whole numbers count since midnight, or 0 if they are no times of day.
func (r Rows) TimeOfDayUnit(name string) time.Duration {
	if l := r.files[0].leaf(name); l != nil {
		return l.dayTick
	}
	return 0
}

// AllNull reports whether the footers show that a column has no values.
func (r Rows) AllNull(name string) bool {
	return !slices.ContainsFunc(r.parts, func(p part) bool { return !p.allNull(name) })
}

// Bounds returns two rows between which a column's values lie, or nil if the footers do not say.
func (r Rows) Bounds(name string) *Column {
	field, _ := r.Field(name)
	var cells []uint64
	for i := range r.parts {
		p := &r.parts[i]
		if l := p.file.leaf(name); l == nil || !l.storedAs(field.Kind) || field.Kind.hasWords() || !p.chunk(name).bounded {
			return nil
		}
		cells = append(cells, p.chunk(name).low, p.chunk(name).high)
	}
	var all chunkMeta
	all.setBounds(field.Kind, cells)
	if !all.bounded || field.Kind == Float && anyNonFinite(cells) {
		return nil
	}
	return &Column{Kind: field.Kind, cells: []uint64{all.low, all.high}}
}

// SurelyPositive reports whether the footers prove that a column has a value above 0 in these rows.
func (r Rows) SurelyPositive(name string) bool {
	return slices.ContainsFunc(r.parts, func(p part) bool {
		if l := p.file.leaf(name); l == nil || l.Kind != Float || p.len() != p.group.rows {
			return false
		}
		bounds := Rows{files: []*File{p.file}, parts: []part{p}}.Bounds(name)
		return bounds != nil && bounds.Floats()[1] > 0
	})
}

// ReadsAsNull is AllNull by reading the column, so it also knows NaN and files without statistics.
func (r Rows) ReadsAsNull(field Field) bool {
	var column Column
	return field.Kind != List && r.read(field, &column) == nil && column.leading(0, true) == column.Len()
}

// read opens the files for one column.
func (r Rows) read(field Field, into *Column) error {
	reader, err := r.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Read(field, into)
}

func (p *part) allNull(name string) bool {
	l := p.file.leaf(name)
	return l == nil || l.Kind == Empty || l.unreadable == nil && p.chunk(name).nulls == int64(p.group.rows)
}

func (f *File) leaf(name string) *leaf {
	if i, ok := f.byName[name]; ok {
		return &f.leaves[i]
	}
	return nil
}

func (p *part) chunk(name string) *storedChunk { return &p.group.chunks[p.file.byName[name]] }

// Reader reads columns of some rows. It is safe for concurrent use.
type Reader struct {
	Rows
	handles map[*File]*os.File
}

// Open opens the files, which must be the ones whose footers were read.
func (r Rows) Open() (*Reader, error) {
	if n := r.Len(); n > MaxTableRows {
		return nil, fmt.Errorf("%s: %d rows is over the limit of %d", r.Path(), n, MaxTableRows)
	}
	reader := &Reader{Rows: r, handles: map[*File]*os.File{}}
	for _, file := range r.files {
		handle, err := file.reopen()
		if err != nil {
			reader.Close()
			return nil, disk.FileError(file.Path, err)
		}
		reader.handles[file] = handle
	}
	return reader, nil
}

// ReadFile reads all columns of a table that fits in memory.
func ReadFile(path string) (columns []NamedColumn, err error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	reader, err := file.Rows().Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for _, field := range reader.Fields() {
		if data.IsScratch(field.Name) {
			continue
		}
		columns = append(columns, NamedColumn{field.Name, &Column{}})
		if err := reader.Read(field, columns[len(columns)-1].Column); err != nil {
			return nil, err
		}
	}
	if columns == nil {
		return nil, fmt.Errorf("%s: it has no columns", path)
	}
	return columns, nil
}

// SameVersion reports whether two looks at a file found the same contents, going by size and time.
func SameVersion(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (f *File) reopen() (*os.File, error) {
	handle, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged
	} else if err != nil {
		return nil, err
	}
	if info, err := handle.Stat(); err != nil || !SameVersion(info, f.info) {
		_ = handle.Close()
		return nil, ErrChanged
	}
	return handle, nil
}

// Slice returns a reader of some of the rows, which is open for as long as r is.
func (r *Reader) Slice(from, to int) *Reader {
	sliced := *r
	sliced.parts = nil
	for _, p := range r.parts {
		first := max(from, 0)
		end := min(to, p.len())
		from = from - p.len()
		to = to - p.len()
		if first >= end {
			continue
		}
		if p.picks != nil {
			p.picks = p.picks[first:end]
		} else {
			p.span = span{p.from + first, p.from + end}
		}
		sliced.parts = append(sliced.parts, p)
	}
	return &sliced
}

// Close releases the files.
func (r *Reader) Close() {
	for _, handle := range r.handles {
		_ = handle.Close()
	}
}

// Read reads a column as the field's kind. A column that a file lacks is null.
func (r *Reader) Read(field Field, into *Column) error {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	into.Reset(field.Kind, r.Len())
	out := into.cells
	for i := range r.parts {
		p := &r.parts[i]
		if err := r.readPart(d, p, field, out[:p.len()], into); err != nil {
			return columnError(p.file.Path, field.Name, err)
		}
		out = out[p.len():]
	}
	return nil
}

func columnError(path, name string, err error) error {
	return fmt.Errorf("%s: column %s: %w", path, name, err)
}

func (r *Reader) readPart(d *decoder, p *part, field Field, out []uint64, into *Column) error {
	l := p.file.leaf(field.Name)
	if l == nil || l.Kind == Empty {
		data.Fill(out, field.Kind.null())
		return nil
	}
	if l.unreadable != nil {
		return l.unreadable
	}
	if united, ok := l.Kind.Unite(field.Kind); !ok || united != field.Kind {
		if own := (Rows{files: []*File{p.file}, parts: []part{*p}}); p.allNull(field.Name) || own.ReadsAsNull(l.Field) {
			data.Fill(out, field.Kind.null())
			return nil
		}
		if l.spelledFrom != Empty {
			return fmt.Errorf("it holds %v that are out of range, where %v are needed", l.spelledFrom, field.Kind)
		}
		return fmt.Errorf("it holds %v where %v are needed", l.Kind, field.Kind)
	}
	d.start(r.handles[p.file], p.chunk(field.Name))
	if p.picks == nil {
		return d.decode(out, p.span, l, into)
	}
	d.picked = data.Resize(d.picked, p.span.len())
	if err := d.decode(d.picked, p.span, l, into); err != nil {
		return err
	}
	for i, row := range p.picks {
		out[i] = d.picked[row]
	}
	return nil
}
