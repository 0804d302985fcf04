package frame_test

import (
	"testing"

	"github.com/etd-explorer/etd/data/frame"
)

func TestAStepIsReadAsWrittenOrRefused(t *testing.T) {
	const refused = ""
	for text, want := range map[string]string{
		"30s": "30s", "15T": "15min", "15 Minutes": "15min", "1H": "1h", "day": "1d", "2 weeks": "2w",
		"months": "1month", "MS": "1month", "3MS": "3month", "all": "1all", "1all": "1all",
		"100ms": refused, "ms": refused, "1ms": refused, "1Ms": refused, "100MS": refused, "5mss": refused,
		"1m": refused, "1M": refused, "5us": refused, "5ns": refused, "5ts": refused, "2all": refused,
		"0h": refused, "-1h": refused, "1.5h": refused, "1h30min": refused, "15": refused, "": refused,
	} {
		var freq frame.Freq
		got := refused
		if freq.UnmarshalText([]byte(text)) == nil {
			got = freq.String()
		}
		if got != want {
			t.Errorf("%q is read as %q, want %q", text, got, want)
		}
	}
}
