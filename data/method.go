package data

import (
	"math/bits"
	"strconv"
	"strings"
)

// Method says how a Diff was imputed, as a set of bits. Zero means untouched.
type Method int64

// The bits of etdtransform's impute_type.
const (
	NegativeJump  Method = 1 << iota // zeros: the meter fell over the gap
	ZeroJump                         // zeros: the meter stood still
	LinearFill                       // the jump, spread evenly
	ScaledFill                       // the jump, spread like the project average
	ZeroStart                        // zeros: the first reading is zero
	AverageStart                     // the project average, before the first reading
	AverageEnd                       // the scaled project average, after the last reading
	LimitAdjusted                    // the limit changed the value or the fill
)

// The bits that the analog method adds. etdtransform's 2026 line has those up to 2^32.
const (
	// Analog says that the values were borrowed from the home's own history, or
	// moved to agree with its other meters. The other bits still say what kind of gap it was.
	Analog Method = 1 << (33 + iota)
	// HourlyUpdate is for a meter that repeats its reading: each rise is spread over the hour before it.
	HourlyUpdate
)

var methodWords = []string{
	"negative jump", "no jump", "linear fill", "scaled fill",
	"zero start", "average at start", "average at end", "limit adjusted",
}

// olderShift moves codes clear of every bit that any etdtransform uses.
const olderShift = 48

// OlderMethod wraps a code from the numbering before etdtransform used bits.
func OlderMethod(code int64) Method { return Method(code << olderShift) }

// IsEstimate reports a fill whose sum no readings vouch for.
func (m Method) IsEstimate() bool {
	return m&(NegativeJump|AverageStart|AverageEnd) != 0 || m&^Analog == LimitAdjusted
}

// String names each bit, and gives unknown bits as numbers.
func (m Method) String() string {
	if m == 0 {
		return "measured"
	}
	if code := int64(m >> olderShift); code > 0 {
		return "older code " + strconv.FormatInt(code, 10)
	}
	var words []string
	if m&(Analog|HourlyUpdate) != 0 {
		m &^= LinearFill | ScaledFill // their shape was replaced
	}
	for rest := uint64(m); rest != 0; rest &= rest - 1 {
		switch bit := bits.TrailingZeros64(rest); {
		case bit < len(methodWords):
			words = append(words, methodWords[bit])
		case 1<<bit == Analog:
			words = append(words, "analog fill")
		case 1<<bit == HourlyUpdate:
			words = append(words, "hourly update")
		default:
			words = append(words, "type "+strconv.FormatUint(1<<bit, 10))
		}
	}
	return strings.Join(words, " + ")
}
