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

// The bits that the analog method adds. They leave room for etdtransform's 2026 line, which is at 2^34.
const (
	// Analog says that the values were borrowed from the home's own history, or
	// moved to agree with its other meters. The other bits still say what kind of gap it was.
	Analog Method = 1 << (40 + iota)
	// Spread is for a meter that counts in large units or updates seldom: each rise is spread over its time.
	Spread
	// CaughtUp is for a rise that came late, after blanks or a reading that stood still.
	CaughtUp
	// Untrue is for rows whose readings cannot be true, such as an error value.
	Untrue
	// Converted is for a measured rise in another unit, or one over the counter's highest value.
	Converted
	// Standby is for a measured amount just below zero, which counts as 0.
	Standby
	// Corrected is for rows that a correction of the user's has changed, or has kept from being changed.
	Corrected
	// Repaired is for rows of a proven fault, which a run has corrected unasked.
	Repaired
)

const (
	// Mended has the bits of rows whose delivered values were read otherwise than as they stand.
	Mended = Spread | CaughtUp | Untrue | Converted | Standby
	// ByCorrection has the bits that tell of a correction. They say nothing of how a row was filled.
	ByCorrection = Corrected | Repaired
	// NoPanels is the type of the zeros of PV or export where the grid's meter shows that the home made nothing.
	NoPanels = ZeroJump | Analog
	// Reread has the bits that leave a row measured.
	Reread = Converted | Standby | ByCorrection
)

var methodWords = map[Method]string{
	NegativeJump:  "negative jump",
	ZeroJump:      "no jump",
	LinearFill:    "linear fill",
	ScaledFill:    "scaled fill",
	ZeroStart:     "zero start",
	AverageStart:  "average at start",
	AverageEnd:    "average at end",
	LimitAdjusted: "limit adjusted",
	Analog:        "analog fill",
	Spread:        "coarse rise",
	CaughtUp:      "caught up",
	Untrue:        "untrue readings",
	Converted:     "converted",
	Standby:       "standby",
	Corrected:     "corrected",
	Repaired:      "repaired",
}

// olderShift moves codes clear of every bit that any etdtransform uses.
const olderShift = 48

// OlderMethod wraps a code from the numbering before etdtransform used bits.
func OlderMethod(code int64) Method { return Method(code << olderShift) }

// FirstReleaseMethod reads a type as etd's first release stored it, with Analog at 2^33 and Spread at 2^34.
func FirstReleaseMethod(code int64) Method {
	const (
		ownBits = 1<<33 | 1<<34
		movedBy = 7
	)
	return Method(code&^ownBits | code&ownBits<<movedBy)
}

// IsEstimate reports a fill whose sum no readings vouch for.
func (m Method) IsEstimate() bool {
	return m&(NegativeJump|AverageStart|AverageEnd) != 0 || m&^(Analog|Mended|ByCorrection) == LimitAdjusted
}

// String names each bit, and gives unknown bits as numbers.
func (m Method) String() string {
	if m == 0 {
		return "measured"
	}
	if code := int64(m >> olderShift); code > 0 {
		return "older code " + strconv.FormatInt(code, 10)
	}
	if m&(Analog|Spread) != 0 {
		m &^= LinearFill | ScaledFill // their shape was replaced
	}
	var words []string
	for rest := uint64(m); rest != 0; rest &= rest - 1 {
		bit := Method(1) << bits.TrailingZeros64(rest)
		word, known := methodWords[bit]
		if !known {
			word = "type " + strconv.FormatInt(int64(bit), 10)
		}
		words = append(words, word)
	}
	return strings.Join(words, " + ")
}
