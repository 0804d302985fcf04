package sheet

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

// cdfType is the type of a NetCDF variable or attribute, by its number in the format.
type cdfType int

const (
	cdfByte cdfType = iota + 1
	cdfChar
	cdfShort
	cdfInt
	cdfFloat
	cdfDouble
	cdfUbyte
	cdfUshort
	cdfUint
	cdfInt64
	cdfUint64
	cdfString // only in NetCDF-4
)

var cdfTypes = [...]struct {
	name string
	size int64
	// fill is what the library writes where no value was given. In bytes it does not count as missing.
	fill string
	// twin is the integer of the same size with a sign if this has none, and the other way round.
	twin cdfType
}{
	cdfByte:   {"byte", 1, "", cdfUbyte},
	cdfChar:   {"char", 1, "", 0},
	cdfShort:  {"short", 2, "-32767", cdfUshort},
	cdfInt:    {"int", 4, "-2147483647", cdfUint},
	cdfFloat:  {"float", 4, "9.96921e36", 0},
	cdfDouble: {"double", 8, "9.969209968386869e36", 0},
	cdfUbyte:  {"ubyte", 1, "", cdfByte},
	cdfUshort: {"ushort", 2, "65535", cdfShort},
	cdfUint:   {"uint", 4, "4294967295", cdfInt},
	cdfInt64:  {"int64", 8, "-9223372036854775806", cdfUint64},
	cdfUint64: {"uint64", 8, "18446744073709551614", cdfInt64},
	cdfString: {"string", 1, "", 0},
}

// cdfTypeNamed returns 0 for a name that is none of the built-in types'.
func cdfTypeNamed(name string) cdfType {
	for t, described := range cdfTypes {
		if described.name == name {
			return cdfType(t)
		}
	}
	return 0
}

func (t cdfType) size() int64 { return cdfTypes[t].size }

func (t cdfType) isFloating() bool { return t == cdfFloat || t == cdfDouble }

func (t cdfType) isUnsigned() bool {
	return slices.Contains([]cdfType{cdfUbyte, cdfUshort, cdfUint, cdfUint64}, t)
}

// withSign returns the integer type of t's size with a sign, or without. Other types stay as they are.
func (t cdfType) withSign(signed bool) cdfType {
	if twin := cdfTypes[t].twin; twin != 0 && t.isUnsigned() == signed {
		return twin
	}
	return t
}

// defaultFill is NaN for a type that has none.
func (t cdfType) defaultFill() float64 {
	fill, err := strconv.ParseFloat(cdfTypes[t].fill, 64)
	if err != nil {
		return math.NaN()
	}
	return fill
}

// bits reads a big-endian cell, and extends the sign of a type that has one.
func (t cdfType) bits(cell []byte) (bits uint64) {
	for _, part := range cell[:t.size()] {
		bits = bits<<8 | uint64(part)
	}
	if t.isUnsigned() {
		return bits
	}
	unused := 64 - 8*t.size()
	return uint64(int64(bits<<unused) >> unused)
}

func (t cdfType) number(cell []byte) float64 {
	switch bits := t.bits(cell); {
	case t == cdfFloat:
		return widen(math.Float32frombits(uint32(bits)))
	case t == cdfDouble:
		return math.Float64frombits(bits)
	case t.isUnsigned():
		return float64(bits)
	default:
		return float64(int64(bits))
	}
}

// widen goes by way of the shortest text, so that 0.1 does not become 0.10000000149.
func widen(v float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
	return wide
}

func (t cdfType) integerText(cell []byte) string {
	if t.isUnsigned() {
		return strconv.FormatUint(t.bits(cell), 10)
	}
	return strconv.FormatInt(int64(t.bits(cell)), 10)
}

// appendCell appends a number as a classic file stores it.
func (t cdfType) appendCell(dst []byte, digits string) ([]byte, error) {
	var bits uint64
	var err error
	switch {
	case t.isFloating():
		var v float64
		v, err = strconv.ParseFloat(digits, int(8*t.size()))
		bits = math.Float64bits(v)
		if t == cdfFloat {
			bits = uint64(math.Float32bits(float32(v)))
		}
	case t.isUnsigned():
		bits, err = strconv.ParseUint(digits, 10, 64)
	default:
		var v int64
		v, err = strconv.ParseInt(digits, 10, 64)
		bits = uint64(v)
	}
	var cell [8]byte
	binary.BigEndian.PutUint64(cell[:], bits)
	return append(dst, cell[8-t.size():]...), err
}
