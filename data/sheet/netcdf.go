package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// NetCDF gives a sheet for each dimension, with the variables that run along it alone.
type NetCDF struct{}

// Read implements Reader.
func (n *NetCDF) Read(ctx context.Context, file File, visit func(*Sheet) error) error {
	handle, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	magic := make([]byte, 4)
	if _, err := handle.ReadAt(magic, 0); err == nil && string(magic) == "\x89HDF" {
		classic := filepath.Join(file.Scratch, "classic.nc")
		defer os.RemoveAll(classic)
		if err := convertNetCDF4(ctx, file.Path, classic); err != nil {
			return err
		}
		return n.Read(ctx, File{Name: file.Name, Path: classic}, visit)
	}
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	header, err := readCDFHeader(handle, info.Size())
	for dimension := 0; err == nil && dimension < len(header.names); dimension++ {
		if s := header.sheet(handle, dimension); s != nil {
			err = visit(s)
		}
	}
	return err
}

var (
	cdlVariable = regexp.MustCompile(`(?m)^\t(\w+) ((?:\\.|[^\\(\s])+)\(`)
	cdlEscape   = regexp.MustCompile(`\\(.)`)
)

// convertNetCDF4 copies the variables that the classic format can hold: those that neither are strings nor have any as attributes.
func convertNetCDF4(ctx context.Context, from, to string) error {
	run := func(program string, args ...string) ([]byte, error) {
		out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
		if errors.Is(err, exec.ErrNotFound) {
			return nil, errors.New("it is NetCDF-4, which needs nccopy and ncdump from the NetCDF tools (Debian: netcdf-bin, conda: libnetcdf); install them, or save the file as NetCDF-3")
		} else if err != nil {
			return nil, fmt.Errorf("%s cannot make NetCDF-3 of it: %s", program, bytes.Join(bytes.Fields(out), []byte(" ")))
		}
		return out, nil
	}
	// An absolute path can be taken neither for a flag nor for a URL.
	from, errFrom := filepath.Abs(from)
	to, errTo := filepath.Abs(to)
	header, err := run("ncdump", "-h", from)
	if err := errors.Join(errFrom, errTo, err); err != nil {
		return err
	}
	var names []string
	for _, found := range cdlVariable.FindAllStringSubmatch(string(header), -1) {
		if found[1] != "string" && !bytes.Contains(header, []byte("\tstring "+found[2]+":")) {
			names = append(names, cdlEscape.ReplaceAllString(found[2], "$1"))
		}
	}
	_, err = run("nccopy", "-k", "cdf5", "-V", strings.Join(names, ","), from, to)
	return err
}

func (h *cdfHeader) sheet(file io.ReaderAt, dimension int) *Sheet {
	s := &Sheet{Name: "dimension " + h.names[dimension], Typed: true, Units: map[string]string{}, Bounds: map[string]map[string][]float64{}}
	var header []string
	variables := slices.DeleteFunc(slices.Clone(h.variables), func(v *cdfVariable) bool {
		return len(v.dimensions) == 0 || v.dimensions[0] != dimension || len(v.dimensions) > 1 && (v.kind != cdfChar || len(v.dimensions) > 2) || v.slab == 0
	})
	// A batch reads about this much at once, which for a record variable is whole records.
	const batchBytes = 1 << 20
	batchRows := int64(8192)
	for _, v := range variables {
		header, s.Units[v.name], batchRows = append(header, v.name), v.texts["units"], min(batchRows, 1+batchBytes/v.stride)
		if v.numbers["scale_factor"] == nil && v.numbers["add_offset"] == nil {
			s.Bounds[v.name] = v.numbers // those of packed values are packed too
		}
	}
	if len(variables) == 0 {
		return nil
	}
	s.Batches = func(yield func(Batch, error) bool) {
		for from, length := int64(0), h.lengths[dimension]; from < length; from += batchRows {
			rows := make([][]string, min(batchRows, length-from))
			var err error
			for i := 0; i < len(variables) && err == nil; i++ {
				err = variables[i].appendTo(rows, file, from)
			}
			line := int(from) + 1
			if from == 0 {
				rows, line = slices.Insert(rows, 0, header), 0
			}
			if !yield(batchOf(line, rows), err) {
				return
			}
		}
	}
	return s
}

// appendTo adds a cell to each row. A packed value is unpacked, and one in units since a date becomes a moment.
func (v *cdfVariable) appendTo(rows [][]string, file io.ReaderAt, from int64) error {
	raw := make([]byte, int64(len(rows)-1)*v.stride+v.slab)
	if _, err := file.ReadAt(raw, v.begin+from*v.stride); err != nil {
		return err
	}
	epoch, tick, err := v.timeUnits()
	fills := slices.Concat(v.numbers["_FillValue"], v.numbers["missing_value"], []float64{v.kind.defaultFill()})
	scale, offset := append(v.numbers["scale_factor"], 1)[0], append(v.numbers["add_offset"], 0)[0]
	for row := range rows {
		cell, text := raw[int64(row)*v.stride:][:v.slab], ""
		switch n := v.kind.number(cell); {
		case v.kind == cdfChar:
			text = strings.TrimRight(string(cell), "\x00")
		case data.IsNull(n) || slices.Contains(fills, n):
		case tick > 0:
			seconds, part := math.Modf((n*scale + offset) * tick.Seconds())
			text = time.Unix(epoch.Unix()+int64(seconds), int64(part*1e9)).UTC().Round(time.Millisecond).Format(time.RFC3339Nano)
		default:
			text = Number(strconv.FormatFloat(n*scale+offset, 'g', -1, 64))
		}
		rows[row] = append(rows[row], text)
	}
	return err
}

var sinceUnits = regexp.MustCompile(`(?i)^\s*(\w+?)s? since (\d+)-(\d+)-(\d+)(?:[ T](\d+):(\d+)(?::(\d+)(?:\.0*)?)?)?\s*(?:Z|UTC|GMT|([+-]?)(\d\d?):?(\d\d)?)?\s*$`)

// timeUnits reads the CF conventions' "seconds since 2019-01-01 00:00:00 0:00". The tick is 0 for other units.
func (v *cdfVariable) timeUnits() (epoch time.Time, tick time.Duration, err error) {
	units := v.texts["units"]
	if !strings.Contains(strings.ToLower(units), " since ") {
		return epoch, 0, nil
	}
	parts := sinceUnits.FindStringSubmatch(units)
	if parts != nil {
		tick = map[string]time.Duration{
			"nanosecond": 1, "microsecond": time.Microsecond, "millisecond": time.Millisecond, "second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": data.Day,
		}[strings.ToLower(parts[1])]
	}
	calendar := strings.ToLower(v.texts["calendar"])
	if tick == 0 || !slices.Contains([]string{"", "standard", "gregorian", "proleptic_gregorian"}, calendar) {
		return epoch, 0, fmt.Errorf("variable %s: cannot tell time in %q, calendar %q", v.name, units, calendar)
	}
	n := func(i int) int {
		number, _ := strconv.Atoi(parts[i])
		return number
	}
	offset := 3600*n(9) + 60*n(10)
	if parts[8] == "-" {
		offset = -offset
	}
	if n(2) < 1583 && calendar != "proleptic_gregorian" {
		return epoch, 0, fmt.Errorf("variable %s: %q counts from before the Gregorian calendar", v.name, units)
	}
	return time.Date(n(2), time.Month(n(3)), n(4), n(5), n(6), n(7), 0, time.FixedZone("", offset)), tick, nil
}
