package parquet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

// ErrChanged marks a file that was replaced after its footer was read.
var ErrChanged = errors.New("the file changed while it was being read")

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

// SameVersion reports whether two looks at a file found the same contents, going by size and time.
func SameVersion(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (f *File) reopen() (*os.File, error) {
	handle, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged
	}
	if err != nil {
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
		from -= p.len()
		to -= p.len()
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
		if p.allNull(field.Name) || p.rows().ReadsAsNull(l.Field) {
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

// read opens the files for one column.
func (r Rows) read(field Field, into *Column) error {
	reader, err := r.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Read(field, into)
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
		column := &Column{}
		if err := reader.Read(field, column); err != nil {
			return nil, err
		}
		columns = append(columns, NamedColumn{Name: field.Name, Column: column})
	}
	if columns == nil {
		return nil, fmt.Errorf("%s: it has no columns", path)
	}
	return columns, nil
}
