package features_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
)

func (b *bench) example(name string) string {
	return b.read(storetest.TestData("..", "docs", "examples", name+".yaml"))
}

// demo runs a small demo, and visits each row's net energy with the start and the length of its step.
func (b *bench) demo(visit func(home float64, from time.Time, step time.Duration, kWh float64)) {
	folders := store.Workspace(".")
	storetest.Must(b, synth.Write(b.Context(), folders, synth.Size{Households: 6, Projects: 3, Days: 45, Seed: 1}))
	_, err := transform.Run(b.Context(), transform.Options{Folders: folders})
	storetest.Must(b, err)
	table := storetest.Read(b, "aggregate/household_calculated.parquet")
	homes := table.Floats(data.HouseholdID)
	projects := table.Floats(data.ProjectID)
	net := table.Floats("Netuitwisseling")
	for row, cell := range table.Cells[data.ReadingDate] {
		end, _ := cell.(int64)
		step := 5 * time.Minute
		if projects[row] == 3 {
			step = 15 * time.Minute
		}
		visit(homes[row], time.Unix(0, end).UTC().Add(-step), step, net[row])
	}
}

func TestExampleCostPerHome(t *testing.T) {
	b := newBench(t, "2023-02-01", "2023-02-10")
	from := time.Date(2023, 1, 31, 23, 0, 0, 0, time.UTC)
	want := map[float64]float64{}
	b.demo(func(home float64, at time.Time, _ time.Duration, kWh float64) {
		if !at.Before(from) && at.Before(from.Add(10*data.Day)) && !data.IsNull(kWh) {
			want[home] += kWh * madeUp(at) / 1000
		}
	})
	b.serve("ENTSOE", market)
	s := b.build(b.example("cost")).rows(len(want))
	whole := 0
	for row, home := range s.numbers(data.HouseholdID) {
		if s.numbers("known")[row] < 1 {
			continue
		}
		whole++
		if !near(s.numbers("cost_eur")[row], want[home]) || want[home] < 1 {
			t.Errorf("home %v costs %v, want %v", home, s.numbers("cost_eur")[row], want[home])
		}
	}
	b.reports("source_validators.CoverageValidator passed", "source_validators.PlausibilityValidator passed")
	if whole < 4 {
		t.Errorf("only %d homes are whole", whole)
	}
}

func TestExampleHourlyFeatures(t *testing.T) {
	type hour struct {
		home float64
		at   time.Time
	}
	b := newBench(t, "2023-01-01", "2023-02-10")
	powers := map[hour][]float64{}
	b.demo(func(home float64, at time.Time, step time.Duration, kWh float64) {
		key := hour{home, at.Truncate(time.Hour)}
		powers[key] = append(powers[key], slices.Repeat([]float64{kWh / step.Hours()}, int(step/data.BaseStep))...)
	})
	b.out = "hourly.parquet"
	b.build(b.example("hourly"))
	table := storetest.Read(t, b.out)
	checked := 0
	low := table.Floats("net_kw_min")
	high := table.Floats("net_kw_max")
	mean := table.Floats("net_kw_mean")
	lagged := table.Floats("net_kw_mean_d-7")
	holiday := table.Floats("is_holiday")
	warmth := table.Floats("Temperatuur")
	for row, home := range table.Floats(data.HouseholdID) {
		nanos, _ := table.Cells["time_utc"][row].(int64)
		at := time.Unix(0, nanos).UTC()
		want := [3]float64{data.Null(), data.Null(), data.Null()}
		if own := powers[hour{home, at}]; len(own) == 12 && !slices.ContainsFunc(own, data.IsNull) {
			sum, _ := data.Sum(own)
			want = [3]float64{slices.Min(own), slices.Max(own), sum / 12}
			checked++
		}
		inHome := row % (41 * 24)
		wantLagged := data.Null()
		if inHome >= 168 {
			wantLagged = mean[row-168]
		}
		if !slices.EqualFunc([]float64{low[row], high[row], mean[row]}, want[:], near) ||
			!near(lagged[row], wantLagged) ||
			(holiday[row] == 1) != (inHome < 24) ||
			inHome > 0 && data.IsNull(warmth[row]) {
			t.Fatalf("home %v at %v has %v, %v, %v, lag %v, holiday %v and %v °C; want %v", home, at, low[row],
				high[row], mean[row], lagged[row], holiday[row], warmth[row], want)
		}
	}
	if checked < 4000 {
		t.Errorf("only %d hours have values", checked)
	}
}

// The readings and the forecasts are synthetic.
func TestExampleEnOS(t *testing.T) {
	b := newBench(t, "2018-07-01", "2018-07-04")
	start := time.Date(2018, 7, 1, 0, 0, 0, 0, time.UTC)
	for _, farm := range []string{"A1", "B2"} {
		speeds := "utcTimeStamp,value\n"
		powers := "utcTimeStamp,value\n"
		for i := range 4 * 144 {
			at := start.Add(time.Duration(i) * 10 * time.Minute).Format(time.DateTime)
			powers += fmt.Sprintf("%s,%d\n", at, 100*(i%6))
			if i >= 6 {
				speeds += strings.Repeat(fmt.Sprintf("%s,%d\n", at, i/6), 1+i%2)
			}
		}
		b.write("readings/masterid="+farm+"/type=speeds/000000_0", speeds)
		b.write("readings/masterid="+farm+"/type=powers/p.csv", powers)
	}
	for model, every := range map[string]int{"EC": 1, "GFS": 3} {
		text := "utcTimeStamp,pres,tmp,wd,ws,weatherpublishstarttime\n"
		for day := -1; day < 4; day++ {
			issued := start.Add(time.Duration(24*day+12) * time.Hour)
			for lead := 0; lead <= 72; lead += every {
				for _, direction := range []int{350, 10} {
					about := issued.Add(time.Duration(lead) * time.Hour)
					text += fmt.Sprintf("%s,101325,15,%d,%d,%s\n",
						about.Format(time.DateTime), direction, 10+day, issued.Format(time.DateTime))
				}
			}
		}
		b.write("weather/type="+model+"/w.csv", text)
	}
	s := b.build(b.example("enos")).rows(2 * 96)
	const want = "masterid x_basic_time x_basic_hour x_basic_forecast_time x_basic_horizon i_set " +
		"ec_nwp_time ec_ws ec_wd ec_tmp ec_press ec_rho ec_dist " +
		"gfs_nwp_time gfs_ws gfs_wd gfs_tmp gfs_press gfs_rho gfs_dist speed power"
	if strings.Join(s.names, " ") != want {
		t.Errorf("the columns are %v", s.names)
	}
	s.at("2018-07-01 00:00", "speed=", "power=250", "x_basic_horizon=0", "i_set=0", "ec_dist=12", "ec_wd=0")
	s.at("2018-07-02 23:00", "speed=47", "x_basic_hour=23", "x_basic_horizon=47", "ec_ws=9", "gfs_ws=9",
		"gfs_dist=59", "gfs_nwp_time=2018-06-30 12:00:00")
	s.at("2018-07-03 01:00", "x_basic_forecast_time=2018-07-03 00:00:00", "x_basic_horizon=1", "i_set=1",
		"ec_ws=11", "ec_dist=13")
	if rho := s.numbers("gfs_rho")[5]; math.Abs(rho-1.225) > 1e-4 {
		t.Errorf("the density is %v", rho)
	}
	b.out = "training"
	b.partitionBy = "masterid"
	b.build(b.example("enos"))
	if table := storetest.Read(t, "training/masterid=B2/part.parquet"); table.Rows != 96 || len(table.Columns) != 21 {
		t.Errorf("a partition has %d rows of %v", table.Rows, table.Columns)
	}
	b.wantText(b.read("training-status.csv"), "masterid,updatetime,flag", "A1,2026-06-01 12:00:00,1,96")
}

func TestTheExampleOfEpftoolbox2(t *testing.T) {
	path := storetest.Real(t, "..", "seeds", "epftoolbox2.txt")
	b := newBench(t, "2024-01-01", "2024-06-01")
	b.serve("ENTSOE", market)
	weekBefore := time.Date(2024, 3, 27, 11, 0, 0, 0, time.UTC)
	b.build(regexp.MustCompile(`(?s)YAML Format\n(.*?)\nDataPipeline.load`).FindStringSubmatch(b.read(path))[1]).
		rows(153*24-1).
		at("2024-04-03 10:00", fmt.Sprint("price_d-7=", madeUp(weekBefore)), "is_wednesday=1", "is_holiday=0").
		at("2024-05-02 22:00", "is_holiday=1")
	b.reports("source_validators.CoverageValidator passed", "\nvalidators.CoverageValidator passed")
}
