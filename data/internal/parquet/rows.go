package parquet

import (
	"slices"
	"time"
	"unsafe"

	"github.com/etd-explorer/etd/data"
)

// MaxTableRows is the most rows read at once: the longest grid with every row repeated.
const MaxTableRows = 2 * data.MaxGridRows

// Rows is a selection of rows, usually one home's, from one or more files.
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

// rows selects only this part.
func (p *part) rows() Rows { return Rows{files: []*File{p.file}, parts: []part{*p}} }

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
		const mostBatches = 16
		size := min(max(rows, whole.to/mostBatches), MaxTableRows)
		for from := 0; from < whole.to; from += size {
			p := whole
			p.span = span{from, min(from+size, whole.to)}
			batches = append(batches, p.rows())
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

// IsWhole reports whether the rows are exactly one row group, so that its statistics are theirs.
func (r Rows) IsWhole() bool { return len(r.parts) == 1 && r.parts[0].len() == r.parts[0].group.rows }

// FooterBytes is about the memory that the footers of its files take.
func (r Rows) FooterBytes() (bytes int) {
	const perName = 100 // its text, and its place in a map
	for _, file := range r.files {
		perColumn := perName + int(unsafe.Sizeof(leaf{})) + len(file.groups)*int(unsafe.Sizeof(storedChunk{}))
		bytes += len(file.leaves) * perColumn
	}
	return bytes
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
		l := p.file.leaf(name)
		if l == nil || !l.storedAs(field.Kind) || field.Kind.hasWords() || !p.chunk(name).bounded {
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
		bounds := p.rows().Bounds(name)
		return bounds != nil && bounds.Floats()[1] > 0
	})
}

// ReadsAsNull is AllNull by reading the column, so it also knows NaN and files without statistics.
func (r Rows) ReadsAsNull(field Field) bool {
	var column Column
	return field.Kind != List && r.read(field, &column) == nil && column.leading(0, true) == column.Len()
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
