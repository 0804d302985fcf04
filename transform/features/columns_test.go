package features_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func (s *sheet) hasColumns(want string) *sheet {
	s.Helper()
	if got := strings.Join(s.names, " "); got != want {
		s.Errorf("the columns are %s, want %s", got, want)
	}
	return s
}

func TestAFileGivesItsMeasurementsAndNothingPersonal(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.write("a.csv", "time_utc;series_1;street_lighting_kw;zipline;idle_wh;grid_w;"+
		`Huurder;Aansluiting;Saved;Bel;Klant;HuisIdLeverancier
2023-07-01 00:00;1;2,5;3;12345678;11000000001;Jansen;871687120012345678;8,71687E+17;0612345678;123456782;7
2023-07-01 01:00;4;5,5;3;12345678;10900000007;Jansen;871687120012345678;8,71687E+17;0687654321;123456782;7
`)
	const measured = "time_utc series_1 street_lighting_kw zipline idle_wh grid_w"
	b.build(fromFile).hasColumns(measured).has("street_lighting_kw", "2.5 5.5").has("zipline", "3 3")
	b.reports("left out Huurder (text), Aansluiting (ids), Saved (ids), Bel (ids), Klant (never changes), " +
		"HuisIdLeverancier (ids)")
	b.build(csvSource(`columns: ["*", Huurder]`)).hasColumns(measured + " Huurder")
	b.build(csvSource("rename: {Huurder: tenant}")).hasColumns(measured + " tenant")
	b.build(csvSource(`columns: "s*"`)).hasColumns("time_utc series_1 street_lighting_kw")

	b.write("a.csv", "time_utc,state\n2023-07-01 00:00,on\n")
	b.refuses(fromFile, "a.csv", "no column holds measurements", "state (text)")
}

// hours writes a.csv with a row for each of some hours from 1 July on.
func (b *bench) hours(header string, count int, cells func(hour int) string) {
	text := "time_utc," + header + "\n"
	for hour := range count {
		moment := time.Date(2023, time.July, 1, hour, 0, 0, 0, time.UTC)
		text += moment.Format(time.DateTime) + "," + cells(hour) + "\n"
	}
	b.write("a.csv", text)
}

func TestAPersonalNameIsLeftOutWhateverItHolds(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	const personal = "postcode,Postal code,zip,Huisnummer,huisnr,house_number,klantnummer,klant_id,BSN,geboortedatum," +
		"lat,lon,Latitude,GasEAN,ean_code,serienummer,serial,meter_nr,MeterID,straat,Woonadres,tel,phone_number,naam"
	const measured = "series_1,street_lighting,straatverlichting,zipline,phone_charger,mean,latent_heat,meter_1"
	header := personal + "," + measured
	b.hours(header, 3, func(hour int) string {
		return strings.Repeat(fmt.Sprint(hour, ","), strings.Count(header, ",")) + "1"
	})
	b.build(fromFile).hasColumns("time_utc " + strings.ReplaceAll(measured, ",", " "))
	b.build(csvSource("columns: [postcode]")).hasColumns("time_utc postcode")
}

func TestANumberThatNeverChangesIsNoMeasurement(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.hours("a,b,c,d,level,idle_kwh,slow,rests", 400, func(hour int) string {
		return fmt.Sprintf("3511,52.123777,19700412,012345672,2.0,1234.5,%d,%d", 1234567890+hour/12, 4321+hour/399)
	})
	const measured = "time_utc level idle_kwh slow rests"
	b.build(fromFile).hasColumns(measured)
	b.reports("left out a (never changes), b (never changes), c (never changes), d (never changes)")
	b.build(csvSource(`columns: ["*", b]`)).hasColumns(measured + " b")

	b.hours("home,place,use", 8, func(hour int) string {
		return fmt.Sprintf("h%d,%d,%d", hour%2, 3511+hour%2, 1000+hour)
	})
	b.build(csvSource("by: home"))
	b.reports("left out place (never changes);")

	b.hours("who,use", 8, func(hour int) string { return []string{"123456782,1", "987654321,2"}[hour%2] })
	b.build(fromFile).hasColumns("time_utc use")
}

func TestAFileWithoutAZoneIsAskedAbout(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	prices := func(column, moment string) {
		b.write("a.csv", fmt.Sprintf("%s,price\n%s,99\n", column, moment))
	}
	for _, column := range []string{"datetime", "outcome_time", "Time (UTC+1)"} {
		prices(column, "2023-07-01 18:00")
		params := fmt.Sprintf("datetime_column: %q", column)
		b.refuses(dutch+csvSource(params), "a.csv", "name no zone", "'timezone: Europe/Amsterdam' or 'timezone: UTC'")
		b.build(dutch+csvSource(params+", timezone: Europe/Amsterdam")).at("2023-07-01 16:00", "price=99")
		b.build(csvSource(params)).at("2023-07-01 18:00", "price=99")
		b.reports("taken as UTC")
	}
	for column, moment := range map[string]string{
		"time_utc":     "2023-07-01 16:00",
		"utcTimeStamp": "2023-07-01 16:00",
		"Time (GMT)":   "2023-07-01 16:00",
		"datetime":     "2023-07-01T18:00+02:00",
		"timestamp":    "1688227200",
	} {
		prices(column, moment)
		b.build(dutch+csvSource(fmt.Sprintf("datetime_column: %q", column))).at("2023-07-01 16:00", "price=99")
	}
	b.write("a.csv", "time_utc,issued,v\n2023-07-01 16:00,2023-06-30 12:00,1\n")
	b.refuses(dutch+forecastSource(`origin: "00:00"`), "the times in issued name no zone")
}
