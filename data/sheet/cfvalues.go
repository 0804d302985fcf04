package sheet

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file turns a NetCDF variable's stored values into what they stand for, by the CF conventions.

// cdfColumn is a variable as a column of a sheet.
type cdfColumn struct {
	*cdfVariable
	// size is the bytes of a cell, and stride those from one row to the next: 0 for a constant.
	size, stride int64
	// reading is the type that the bits are read as, which _Unsigned can make another than the stored one.
	reading cdfType

	isPacked      bool
	scale, offset float64
	// stored and unpacked rule values out before unpacking, and after.
	stored, unpacked validity

	clock    *cfClock
	clockErr error
}

// validity tells values from what stands for a missing one.
type validity struct {
	missing   []float64
	low, high float64
}

func (v *validity) allows(n float64) bool {
	return n >= v.low && n <= v.high && !slices.Contains(v.missing, n)
}

func newCDFColumn(v *cdfVariable, size int64) *cdfColumn {
	anything := validity{low: math.Inf(-1), high: math.Inf(1)}
	c := &cdfColumn{cdfVariable: v, size: size, reading: v.kind, scale: 1, stored: anything, unpacked: anything}
	bounds := v.numbers["valid_range"]
	if unsigned, err := strconv.ParseBool(strings.ToLower(v.texts["_Unsigned"])); err == nil {
		c.reading = v.kind.withSign(!unsigned)
	} else if v.kind == cdfByte && len(bounds) == 2 && bounds[0] >= 0 && bounds[1] > math.MaxInt8 {
		c.reading = cdfUbyte // the way to say so before there was _Unsigned
	}
	for name, into := range map[string]*float64{"scale_factor": &c.scale, "add_offset": &c.offset} {
		if values := v.attribute(name); len(values) > 0 {
			*into = values[0]
			c.isPacked = true
		}
	}
	c.findMissing()
	c.findBounds()
	if v.countsTime() {
		c.clock, c.clockErr = v.parseClock()
	}
	return c
}

// attribute also takes a number that was stored as text, as some loggers do.
func (v *cdfVariable) attribute(name string) []float64 {
	if number, err := strconv.ParseFloat(strings.TrimSpace(v.texts[name]), 64); err == nil {
		return []float64{number}
	}
	return v.numbers[name]
}

// asRead returns an attribute's numbers as the variable's own would be read.
func (c *cdfColumn) asRead(name string) []float64 {
	values := slices.Clone(c.attribute(name))
	for i, v := range values {
		if c.kinds[name] == c.kind {
			values[i] = c.reinterpret(v)
		} else if c.kind == cdfFloat {
			values[i] = widen(float32(v))
		}
	}
	return values
}

// reinterpret reads the bits of a number of the stored type in the way that _Unsigned says.
func (c *cdfColumn) reinterpret(v float64) float64 {
	if c.reading == c.kind {
		return v
	}
	span := math.Exp2(float64(8 * c.kind.size()))
	switch {
	case v < 0:
		return v + span
	case v >= span/2:
		return v - span
	}
	return v
}

// isOfUnpacked reports whether an attribute has the type of the unpacked values, and so speaks of those.
func (c *cdfColumn) isOfUnpacked(name string) bool {
	return c.isPacked && !c.kind.isFloating() && c.kinds[name].isFloating()
}

func (c *cdfColumn) findMissing() {
	c.stored.missing = c.asRead("_FillValue")
	if c.stored.missing == nil {
		c.stored.missing = []float64{c.reinterpret(c.kind.defaultFill())}
	}
	missing := c.asRead("missing_value")
	c.stored.missing = append(c.stored.missing, missing...)
	if c.kind == cdfDouble && c.kinds["missing_value"] == cdfFloat {
		// The values may have been floats once too.
		for _, v := range missing {
			c.stored.missing = append(c.stored.missing, float64(float32(v)))
		}
	}
	if c.isOfUnpacked("missing_value") {
		c.unpacked.missing = missing
	}
}

func (c *cdfColumn) findBounds() {
	of := func(name string) *validity {
		if c.isOfUnpacked(name) {
			return &c.unpacked
		}
		return &c.stored
	}
	if bound := c.asRead("valid_min"); len(bound) == 1 && !math.IsNaN(bound[0]) {
		of("valid_min").low = bound[0]
	}
	if bound := c.asRead("valid_max"); len(bound) == 1 && !math.IsNaN(bound[0]) {
		of("valid_max").high = bound[0]
	}
	if bounds := c.asRead("valid_range"); len(bounds) == 2 && bounds[0] <= bounds[1] {
		of("valid_range").low = bounds[0]
		of("valid_range").high = bounds[1]
	}
}

// appendTo adds a cell to each of the rows from one on.
func (c *cdfColumn) appendTo(rows [][]string, file io.ReaderAt, from int64) error {
	if c.words != nil {
		for row := range rows {
			rows[row] = append(rows[row], c.words[(from+int64(row))*min(c.stride, 1)])
		}
		return nil
	}
	raw := make([]byte, int64(len(rows)-1)*c.stride+c.size)
	if _, err := file.ReadAt(raw, c.begin+from*c.stride); err != nil {
		return err
	}
	for row := range rows {
		rows[row] = append(rows[row], c.text(raw[int64(row)*c.stride:][:c.size]))
	}
	return nil
}

// text is empty for a missing value. A packed value is unpacked, and a count of time becomes a moment.
func (c *cdfColumn) text(cell []byte) string {
	if c.kind == cdfChar {
		return strings.TrimRight(string(cell), "\x00")
	}
	n := c.reading.number(cell)
	if !c.stored.allows(n) {
		return ""
	}
	if c.clock != nil && c.kind == cdfFloat {
		// The shortest text of 1086960.25 hours is 1086960.2.
		n = float64(float32(n))
	}
	if c.isPacked {
		// Without the noise of binary fractions, which would put 3 × 0.1 beyond a bound of 0.3.
		const soundDigits = 15
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n*c.scale+c.offset, 'g', soundDigits, 64), 64)
	}
	switch {
	case !c.unpacked.allows(n):
		return ""
	case c.clock != nil:
		return c.clock.format(n)
	case c.isPacked || c.kind.isFloating():
		return Number(strconv.FormatFloat(n, 'g', -1, 64))
	}
	// An id of 18 digits is too long for a float.
	return c.reading.integerText(cell)
}
