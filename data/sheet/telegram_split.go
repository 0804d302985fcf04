package sheet

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Telegram is a whole one, which an import can read.
type Telegram struct {
	// Text runs from its first line up to and including the end of its last.
	Text string
	Time time.Time
}

// Meter is the id of the electricity meter that sent it, or empty.
func (t Telegram) Meter() string {
	_, rest, _ := strings.Cut(t.Text, "\n0-0:96.1.1(")
	id, _, _ := strings.Cut(rest, ")")
	return id
}

// IsBelgian goes by the line in which only a Belgian meter gives its version.
func (t Telegram) IsBelgian() bool { return strings.Contains(t.Text, "\n0-0:96.1.4(") }

// SplitTelegrams finds those in a text. It counts the ones that are cut off, fail their checksum or have no time.
func SplitTelegrams(text string) (whole []Telegram, damaged int) {
	r := &telegramReader{Sheet: &Sheet{}}
	offset := 0
	for line := range strings.Lines(text) {
		// The reader's numbers of lines are offsets here.
		if err := r.addLine(offset, strings.Trim(line, "\x00 \r\n")); err != nil {
			r.dropUnfinished()
		}
		offset += len(line)
		if len(r.rows) == 0 {
			continue
		}
		own := strings.TrimRight(text[r.line:offset], "\r\n") + "\r\n"
		if at, isSound := checkTelegramRow(r.rows[0]); isSound && telegramLine.MatchString(own) {
			whole = append(whole, Telegram{Text: own, Time: at})
		} else {
			damaged++
		}
		r.takeBatch()
	}
	r.dropUnfinished()
	damaged += len(r.Damaged)
	if len(whole)+damaged == 0 && telegramLine.MatchString(text) {
		damaged++ // its first line is gone
	}
	return whole, damaged
}

// checkTelegramRow returns its time. Without a checksum, any cell may be garbled.
func checkTelegramRow(row []string) (at time.Time, isSound bool) {
	const layout = "2006-01-02 15:04:05Z07:00"
	isGarbled := func(cell string) bool {
		_, err := strconv.ParseFloat(cell, 64)
		return cell != "" && err != nil
	}
	if _, err := time.Parse(layout, row[telegramGasTime]); err != nil && row[telegramGasTime] != "" {
		return at, false
	}
	at, err := time.Parse(layout, row[telegramTime])
	return at.UTC(), err == nil && !slices.ContainsFunc(row[telegramGas:], isGarbled)
}
