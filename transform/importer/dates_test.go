package importer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/etd-explorer/etd/transform/importer"
)

var september = time.Date(2022, 9, 1, 0, 0, 0, 0, time.UTC)

// hours writes hourly readings that rise by 1 kWh from September on, in a layout of dates.
func (d *desk) hours(name, layout string, fromDay, days int) string {
	text := "t,v\n"
	for hour := 24 * fromDay; hour < 24*(fromDay+days); hour++ {
		text += fmt.Sprintf("%s,%d\n", september.Add(time.Duration(hour)*time.Hour).Format(layout+" 15:04"), 100+hour)
	}
	return d.write(name, text)
}

func (d *desk) hasSeptember(days int) {
	d.Helper()
	var want []float64
	for hour := range 24 * days {
		want = append(want, float64(100+hour))
	}
	d.has(high, "2022-09-01 00:00", want...)
}

func TestDailyFilesShowTheirOrderTogether(t *testing.T) {
	for layout, words := range map[string]string{
		"01-02-2006": "month first", "1/2/2006": "month first",
		"02/01/2006": "day first", "02-01-06": "day first", "06-01-02": "year first",
	} {
		for _, days := range []int{5, 30} {
			d := newDesk(t, oneMeter("", ""))
			for day := range days {
				d.hours(fmt.Sprintf("in/%d.csv", day), layout, day, 1)
			}
			d.imports("in", fmt.Sprintf("with the %s: 2022-09-01 00:00 to 2022-09-%02d 23:00", words, days))
			d.hasSeptember(days)
		}
	}
}

func TestYearsOfTwoDigits(t *testing.T) {
	for _, layout := range []string{"06-01-02", "02-01-06", "01/02/06", "06/1/2"} {
		d := newDesk(t, oneMeter("", ""))
		d.imports(d.hours("a.csv", layout, 0, 7))
		d.hasSeptember(7)
	}
}

func TestOneDayIsAQuestion(t *testing.T) {
	for layout, order := range map[string]string{"01-02-2006": "mdy", "06-01-02": "ymd"} {
		d := newDesk(t, oneMeter("", ""))
		d.refuses(d.hours("a.csv", layout, 0, 1), "a.csv", "1 September 2022", "--date-order")
		d.write("pipeline.yaml", oneMeter("order: "+order, ""))
		d.imports("a.csv")
		d.hasSeptember(1)
	}
	// A Dutch file has its day first, unless that puts it far from the home's other rows.
	d := newDesk(t, oneMeter(amsterdam, ""))
	d.imports(d.hours("a.csv", "01-02-2006", 20, 1), "month first")
	d.refuses(d.hours("b.csv", "01-02-2006", 31, 1), "2 October 2022", "--date-order")
	d.imports(d.hours("c.csv", "02-01-2006", 31, 1), "day first")
}

func TestReadingsOnTheFirstOfEachMonth(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	d.imports(d.write("a.csv", "t;v\n01-01-2023;1\n01-02-2023;2\n01-03-2023;3\n"), "2023-01-01 00:00 to 2023-03-01 00:00")
}

// swapped writes hours of September as a spreadsheet does that expects the month first.
func (d *desk) swapped(name string, fromDay, days int) string {
	rows := [][]any{{"t", "v"}}
	for hour := 24 * fromDay; hour < 24*(fromDay+days); hour++ {
		at := september.Add(time.Duration(hour) * time.Hour)
		var cell any = at.Format("02-01-2006 15:04")
		if at.Day() <= 12 {
			cell = time.Date(at.Year(), time.Month(at.Day()), int(at.Month()), at.Hour(), 0, 0, 0, time.UTC)
		}
		rows = append(rows, []any{cell, 100 + hour})
	}
	return d.workbook(name, rows...)
}

func TestAWorkbookWithSwappedDays(t *testing.T) {
	for _, keys := range []string{"", `format: "%d-%m-%Y %H:%M"`} {
		d := newDesk(t, oneMeter(keys, ""))
		d.imports(d.swapped("a.xlsx", 0, 45), "swapped back", "2022-09-01 00:00 to 2022-10-15 23:00")
		d.hasSeptember(45)
	}
	d := newDesk(t, oneMeter("", ""))
	d.refuses(d.swapped("a.xlsx", 0, 7), "a.xlsx", "--date-order ydm")
	d.answers = map[string]string{importer.DateOrderFlag: "ydm"}
	d.imports("a.xlsx")
	d.hasSeptember(7)

	d = newDesk(t, oneMeter("", ""))
	rows := [][]any{{"t", "v"}}
	for hour := range 7 * 24 {
		rows = append(rows, []any{september.Add(time.Duration(hour) * time.Hour), 100 + hour})
	}
	d.imports(d.workbook("right.xlsx", rows...))
	d.hasSeptember(7)
}
