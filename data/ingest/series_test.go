package ingest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func clockTimes(stamps []data.Stamp) string {
	var times []string
	for _, stamp := range stamps {
		if stamp == data.NoStamp {
			times = append(times, "-")
		} else {
			times = append(times, stamp.Time().Format("15:04"))
		}
	}
	return strings.Join(times, " ")
}

func TestFromAFileToSeries(t *testing.T) {
	const text = `t,use,state,home
2023-07-14 12:30,3,on,a
2023-07-14 12:00,7,,b
2023-07-14 12:00,1,off,a
2023-07-14 12:30,30,off,a
2023-07-14 12:15,,,a
`
	const homeText = 1
	byHome := map[string]*ingest.Series{}
	columns := ingest.Columns{Times: firstIsTime, Numbers: []int{1}, Texts: []int{2, 3}}
	storetest.Must(t, parse(t, "a.csv", text, columns, func(rows *ingest.Rows) {
		homeOf := func(row int) (string, error) { return rows.Texts[homeText][row], nil }
		homes, picks, _ := ingest.Split(rows, []int{homeText}, homeOf)
		for _, home := range homes {
			byHome[home] = &ingest.Series{Columns: []*frame.Column{{Kind: store.Text}, {Kind: store.Float}}}
			byHome[home].Add(rows, picks[home], 4)
		}
	}))
	if len(byHome) != 2 || len(byHome["b"].Stamps) != 1 {
		t.Fatalf("the homes are %v", byHome)
	}

	s := byHome["a"]
	state := s.Columns[0]
	use := s.Columns[1]
	storetest.Must(t, s.Settle(func(from, to int) error {
		if got := fmt.Sprint(s.Origins[from:to]); got != "[{4 2} {4 5}]" {
			t.Errorf("the repeats are %s, and not in the file's order", got)
		}
		use.Values[from], _ = data.Sum(use.Values[from:to])
		return nil
	}))
	got := fmt.Sprint(clockTimes(use.Stamps), use.Values, state.Values, state.Words, s.Origins)
	if want := "12:00 12:15 12:30[1 NaN 33] [1 NaN 0] [on off] [{4 4} {4 6} {4 2}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestIssuesComeFirstAndALackingColumnIsNull(t *testing.T) {
	s := ingest.Series{Columns: []*frame.Column{{Kind: store.Float}, {Kind: store.Float}}}
	s.Add(&ingest.Rows{
		Lines:   []int32{2, 3, 4, 5},
		Stamps:  [][]data.Stamp{{20, 20, 10, 30}, {2, 1, 2, 1}},
		Numbers: [][]float64{{1, 2, 3, 4}, nil},
	}, nil, 0)
	s.Keep(func(row int) bool { return s.Stamps[row] < 30 })
	storetest.Must(t, s.Settle(func(from, to int) error { return fmt.Errorf("rows %d to %d are no repeats", from, to) }))
	if got := fmt.Sprint(s.Columns[0].Values, s.Columns[1].Values); got != "[2 3 1] [NaN NaN NaN]" {
		t.Errorf("got %s", got)
	}
}

// In 2023 the Dutch clock went from 02:00 to 03:00 on 26 March, and from 03:00 to 02:00 on 29 October.
func TestToUTC(t *testing.T) {
	zone, err := data.ParseZone("Europe/Amsterdam")
	storetest.Must(t, err)
	for _, c := range []struct {
		day, walls, want string
		guessed          int
	}{
		{day: "2023-03-26", walls: "01:30 02:30 03:30", want: "00:30 - 01:30"},
		{day: "2023-10-29", walls: "01:30 02:30 02:30 03:30", want: "23:30 00:30 01:30 02:30"},
		{day: "2023-10-29", walls: "03:30 02:30 02:30 01:30", want: "02:30 01:30 00:30 23:30"},
		{day: "2023-10-29", walls: "01:30 02:30 03:30", want: "23:30 00:30 02:30", guessed: 1},
		{day: "2023-10-29", walls: "02:30 03:30", want: "01:30 02:30"},
	} {
		var stamps []data.Stamp
		for wall := range strings.FieldsSeq(c.walls) {
			moment, err := time.Parse("2006-01-02 15:04", c.day+" "+wall)
			storetest.Must(t, err)
			stamps = append(stamps, data.StampOf(moment))
		}
		guessed := ingest.ToUTC(stamps, zone, false)
		if got := clockTimes(stamps); got != c.want || len(guessed) != c.guessed {
			t.Errorf("%s on %s gave %s and guessed %v, want %s", c.walls, c.day, got, guessed, c.want)
		}
	}
}
