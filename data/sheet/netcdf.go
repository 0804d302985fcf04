package sheet

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// NewNetCDF returns the reader of NetCDF files. It gives a sheet for each dimension, with the variables that
// run along it alone. Their other dimensions, if they have any, are of length 1.
func NewNetCDF() Reader { return &netCDFReader{} }

type netCDFReader struct{}

const (
	hdfMagic = "\x89HDF"
	// groupColumn names the group of a sheet whose dimension lies in one, which may tell homes apart.
	groupColumn = "group"
	noDimension = -1
)

// Read implements Reader.
func (*netCDFReader) Read(ctx context.Context, file File, visit func(*Sheet) error) error {
	handle, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	magic := make([]byte, len(hdfMagic))
	if _, err := handle.ReadAt(magic, 0); err == nil && string(magic) == hdfMagic {
		return readNetCDF4(ctx, file, visit)
	}
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	header, err := readCDFHeader(handle, info.Size())
	if err != nil {
		return err
	}
	return header.eachSheet(handle, visit)
}

func readNetCDF4(ctx context.Context, file File, visit func(*Sheet) error) error {
	// An absolute path can be taken neither for a flag nor for a URL.
	source, err := filepath.Abs(file.Path)
	if err != nil {
		return err
	}
	values, err := os.CreateTemp(file.Scratch, "netcdf-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(values.Name())
	defer values.Close()
	contents, err := dumpNetCDF4(ctx, source, values)
	if err != nil {
		return err
	}
	return contents.eachSheet(values, visit)
}

// cdfContents is what a NetCDF file of any format holds.
type cdfContents struct {
	// names and lengths are those of the dimensions. A name starts with the groups that it lies in.
	names     []string
	lengths   []int64
	variables []*cdfVariable
}

// shape returns a variable's dimensions, less the one along which the letters of its texts run.
func (v *cdfVariable) shape() []int {
	n := len(v.dimensions)
	if v.kind == cdfChar && (n > 1 || n == 1 && v.isIdentifier()) {
		return v.dimensions[:n-1]
	}
	return v.dimensions
}

// isIdentifier reports whether the variable says which station or series the values are of.
func (v *cdfVariable) isIdentifier() bool { return v.texts["cf_role"] != "" }

// longDimensions returns those of a variable that are not of length 1.
func (c *cdfContents) longDimensions(v *cdfVariable) []int {
	return slices.DeleteFunc(slices.Clone(v.shape()), func(d int) bool { return c.lengths[d] == 1 })
}

// along returns the dimension whose sheet has a variable.
func (c *cdfContents) along(v *cdfVariable, isTime map[int]bool) int {
	shape := v.shape()
	long := c.longDimensions(v)
	switch {
	case len(shape) == 0 || len(long) > 1:
		return noDimension
	case len(long) == 1:
		return long[0]
	}
	// A file with one moment.
	return shape[max(slices.IndexFunc(shape, func(d int) bool { return isTime[d] }), 0)]
}

func (c *cdfContents) eachSheet(file io.ReaderAt, visit func(*Sheet) error) error {
	isTime := map[int]bool{}
	var constants []*cdfVariable
	for _, v := range c.variables {
		if v.countsTime() && len(v.dimensions) == 1 {
			isTime[v.dimensions[0]] = true
		}
		if !v.countsTime() && len(c.longDimensions(v)) == 0 && c.cellBytes(v) > 0 {
			constants = append(constants, v)
		}
	}
	series := make([][]*cdfVariable, len(c.names))
	for _, v := range c.variables {
		if d := c.along(v, isTime); d != noDimension && c.cellBytes(v) > 0 {
			series[d] = append(series[d], v)
		}
	}
	for dimension, variables := range series {
		if len(variables) == 0 {
			continue
		}
		if err := visit(c.sheet(file, dimension, c.columns(dimension, variables, constants))); err != nil {
			return err
		}
	}
	return nil
}

func (c *cdfContents) cellBytes(v *cdfVariable) int64 {
	if len(v.shape()) < len(v.dimensions) {
		return c.lengths[v.dimensions[len(v.dimensions)-1]]
	}
	return v.kind.size()
}

// columns lays out a dimension's variables, and then repeats the constants that describe them,
// such as a station's name.
func (c *cdfContents) columns(dimension int, variables, constants []*cdfVariable) (columns []*cdfColumn) {
	used := map[int]bool{}
	for _, v := range variables {
		column := newCDFColumn(v, c.cellBytes(v))
		column.stride = v.stride
		if v.dimensions[0] != dimension {
			column.stride = column.size
		}
		columns = append(columns, column)
		for _, d := range v.shape() {
			used[d] = true
		}
	}
	for _, v := range constants {
		shape := v.shape()
		isNear := v.group == "" || v.group == variables[0].group
		describes := len(shape) == 0 && v.isIdentifier() && isNear || len(shape) > 0 && used[shape[0]]
		if describes && !slices.Contains(variables, v) {
			columns = append(columns, newCDFColumn(v, c.cellBytes(v)))
		}
	}
	return columns
}

func (c *cdfContents) sheet(file io.ReaderAt, dimension int, columns []*cdfColumn) *Sheet {
	s := &Sheet{
		Name: "dimension " + c.names[dimension], Typed: true,
		Units: map[string]string{}, Bounds: map[string]map[string][]float64{},
	}
	header := nameColumns(columns)
	// A batch reads about this much at once, which for a record variable is whole records.
	const (
		batchBytes    = 1 << 20
		mostBatchRows = 8192
	)
	batchRows := int64(mostBatchRows)
	for i, column := range columns {
		s.Units[header[i]] = column.texts["units"]
		if !column.isPacked {
			s.Bounds[header[i]] = column.numbers // those of packed values are packed too
		}
		batchRows = min(batchRows, 1+batchBytes/max(column.stride, column.size))
	}
	group := path.Dir(c.names[dimension])
	hasGroup := group != "." && !slices.Contains(header, groupColumn)
	if hasGroup {
		header = append(header, groupColumn)
	}
	s.Batches = func(yield func(Batch, error) bool) {
		if err := checkTimes(columns, path.Base(c.names[dimension])); err != nil {
			yield(nil, err)
			return
		}
		length := c.lengths[dimension]
		for from := int64(0); from < length; from += batchRows {
			rows, err := readCDFRows(file, columns, from, min(batchRows, length-from))
			if err != nil {
				yield(nil, err)
				return
			}
			if hasGroup {
				for row := range rows {
					rows[row] = append(rows[row], group)
				}
			}
			// The header is line 0, so that a row's line is its place in the dimension.
			line := int(from) + 1
			if from == 0 {
				rows = slices.Insert(rows, 0, header)
				line = 0
			}
			if !yield(batchOf(line, rows), nil) {
				return
			}
		}
	}
	return s
}

func readCDFRows(file io.ReaderAt, columns []*cdfColumn, from, count int64) ([][]string, error) {
	rows := make([][]string, count)
	for _, column := range columns {
		if err := column.appendTo(rows, file, from); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// nameColumns puts the group before a name only if another column has that name too.
func nameColumns(columns []*cdfColumn) (header []string) {
	counts := map[string]int{}
	for _, column := range columns {
		counts[column.name]++
	}
	for _, column := range columns {
		if counts[column.name] > 1 {
			header = append(header, path.Join(column.group, column.name))
		} else {
			header = append(header, column.name)
		}
	}
	return header
}

// checkTimes refuses a sheet whose time cannot be told, since its numbers could pass for moments of another kind.
// Beside a time that can, a count such as "years since 2000-01-01" is a number like any other.
func checkTimes(columns []*cdfColumn, dimension string) error {
	hasTime := slices.ContainsFunc(columns, func(column *cdfColumn) bool { return column.clock != nil })
	for _, column := range columns {
		if column.clockErr != nil && (!hasTime || column.name == dimension) {
			return column.clockErr
		}
	}
	return nil
}
