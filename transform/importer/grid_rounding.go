package importer

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// withinRounding reports two values that may be one, written with other precisions.
// The precision is the coarser. A whole step of it is too much, since values that are cut off lose less.
func withinRounding(a, b, precision float64) bool {
	const nearlyAll = 0.999
	isSingle := func(v float64) bool { return float64(float32(v)) == v }
	// A logger with 32-bit floats loses some Wh on a high reading.
	isSameSingle := float32(a) == float32(b) && (isSingle(a) || isSingle(b))
	return isSameSingle || math.Abs(a-b) < nearlyAll*precision
}

// precisionOf returns the worth of the last decimal that some values have, or 0 if they are not rounded.
func (t target) precisionOf(values []float64) float64 {
	const (
		mostDecimals = 6
		// A few values may be round by chance, so those count as having the three decimals of a smart meter.
		enoughValues  = 20
		meterDecimals = 3
	)
	// Anything coarser would hide real revisions. Suppliers give a day's reading in whole kWh.
	decimals := 1
	if t.isAmounts() {
		decimals = 2
	} else if t.kind == kindReadings {
		decimals = 0
	}
	different := map[float64]bool{}
	for _, v := range values {
		if data.IsNull(v) {
			continue
		}
		if len(different) < enoughValues {
			different[v] = true
		}
		for decimals <= mostDecimals && differ(v, math.Round(v*math.Pow10(decimals))/math.Pow10(decimals)) {
			decimals++
		}
	}
	if decimals > mostDecimals {
		return 0
	}
	if len(different) < enoughValues {
		decimals = max(decimals, meterDecimals)
	}
	return math.Pow10(-decimals)
}

// precisions returns that of each file's values.
func (p *points) precisions() map[*input]float64 {
	byInput := map[*input][]float64{}
	for i, v := range p.values() {
		in := p.partOf(i).input
		byInput[in] = append(byInput[in], v)
	}
	precisions := map[*input]float64{}
	for in, values := range byInput {
		precisions[in] = p.precisionOf(values)
	}
	return precisions
}
