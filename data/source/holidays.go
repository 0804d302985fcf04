package source

import (
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/aa"
	"github.com/rickar/cal/v2/be"
	"github.com/rickar/cal/v2/bg"
	"github.com/rickar/cal/v2/ch"
	"github.com/rickar/cal/v2/cz"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/dk"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/gr"
	"github.com/rickar/cal/v2/hr"
	"github.com/rickar/cal/v2/hu"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/lt"
	"github.com/rickar/cal/v2/lv"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/no"
	"github.com/rickar/cal/v2/pl"
	"github.com/rickar/cal/v2/pt"
	"github.com/rickar/cal/v2/ro"
	"github.com/rickar/cal/v2/se"
	"github.com/rickar/cal/v2/si"
	"github.com/rickar/cal/v2/sk"
)

// The library's lists have regional days and eves, lack most Sundays, and do not know when a law changed.
// These are the days that are holidays by law in a whole country, from 2010 on.
var (
	holidaysBE = of(be.Holidays).with(easter("Pasen"), pentecost("Pinksteren"))

	holidaysBG = of(bg.Holidays).inLieuFrom(2017).with(
		&cal.Holiday{Name: "Велика събота", Offset: -1, Julian: true, Func: cal.CalcEasterOffset},
		&cal.Holiday{Name: bg.OrthodoxEasterMonday.Name, Julian: true, Func: cal.CalcEasterOffset},
	).decreed("Неприсъствен ден", bulgarianDaysOff)

	// All others are up to the cantons.
	holidaysCH = holidays{ch.Neujahr, ch.Auffahrt, ch.Bundesfeiertag, ch.Weihnachtstag}

	holidaysCZ = of(cz.Holidays).changed(cz.GoodFriday, cal.Holiday{StartYear: 2016})

	holidaysDE = of(de.Holidays).with(once("Reformationstag", 2017, time.October, 31))

	holidaysDK = of(dk.Holidays).without(dk.Grundlovsdag).with(easter("Påskedag"), pentecost("Pinsedag"))

	holidaysES = of(es.Holidays).lapsingOnSundays()

	// Scotland has neither Easter Monday nor the last Monday of August.
	holidaysGB = of(gb.Holidays).
			without(gb.EasterMonday, gb.SummerHoliday).
			changed(gb.SpringHoliday, cal.Holiday{Except: []int{2012, 2022}}).
			with(
			once("Royal Wedding", 2011, time.April, 29),
			once(gb.SpringHoliday.Name, 2012, time.June, 4),
			once("Diamond Jubilee", 2012, time.June, 5),
			once("State Funeral of Queen Elizabeth II", 2022, time.September, 19),
		)

	// The library calls New Year's Day Christmas. Labour Day moves by decree when it meets Easter or a Sunday.
	holidaysGR = of(gr.Holidays).
			changed(gr.Protoxronia, cal.Holiday{Name: "Πρωτοχρονιά"}).
			changed(gr.ErgatikiProtomagia, cal.Holiday{Except: []int{2024}}).
			with(
			once(gr.ErgatikiProtomagia.Name, 2021, time.May, 4),
			once(gr.ErgatikiProtomagia.Name, 2022, time.May, 2),
			once(gr.ErgatikiProtomagia.Name, 2024, time.May, 7),
			once(gr.ErgatikiProtomagia.Name, 2027, time.May, 4),
		)

	holidaysHR = of(hr.Holidays).
			changed(hr.DanDrzavnosti, cal.Holiday{StartYear: 2020}).
			changed(hr.DanSjecanjaNaZrtveDomovinskogRata, cal.Holiday{StartYear: 2020}).
			with(until(2019, hr.DanDrzavnosti.Name, time.June, 25), until(2019, "Dan neovisnosti", time.October, 8))

	holidaysHU = of(hu.Holidays).
			changed(hu.Nagypentek, cal.Holiday{StartYear: 2017}).
			with(easter("Húsvét"), pentecost("Pünkösd")).
			decreed("Pihenőnap", hungarianDaysOff)

	holidaysIT = of(it.Holidays).with(
		easter("Pasqua"),
		sunday("Giorno dell'unità nazionale", 1, time.November),
		once("Anniversario dell'Unità d'Italia", 2011, time.March, 17),
	)

	holidaysLT = of(lt.Holidays).
			changed(lt.AllSoulsDay, cal.Holiday{StartYear: 2020}).
			with(easter("Šv. Velykos"), sunday("Motinos diena", 1, time.May), sunday("Tėvo diena", 1, time.June))

	holidaysLV = of(lv.Holidays).with(
		sunday("Mātes diena", 2, time.May),
		once("Dziesmu un deju svētki", 2018, time.July, 9),
		once("Dziesmu un deju svētki", 2023, time.July, 10),
		once("Pāvesta vizīte", 2018, time.September, 24),
		once("Hokeja bronza", 2023, time.May, 29),
	)

	holidaysNL = holidays{
		nl.Nieuwjaar, nl.GoedeVrijdag, nl.EerstePaasdag, nl.TweedePaasdag,
		{Name: nl.BevrijdingsDag.Name, Month: time.May, Day: 5, Func: everyFifthYear},
		nl.Hemelvaart, nl.EerstePinksterDag, nl.TweedePinksterDag, nl.EersteKerstdag, nl.TweedeKerstdag,
		{Name: "Koningsdag", Month: time.April, Day: 27, StartYear: 2014, Func: neverOnSunday},
		{Name: "Koninginnedag", Month: time.April, Day: 30, EndYear: 2013, Func: neverOnSunday},
	}

	holidaysNO = of(no.Holidays).with(easter("Første påskedag"), pentecost("Første pinsedag"))

	holidaysPL = of(pl.Holidays).
			changed(pl.ThreeKings, cal.Holiday{StartYear: 2011}).
			with(
			easter("pierwszy dzień Wielkiej Nocy"),
			pentecost("pierwszy dzień Zielonych Świątek"),
			once(pl.NationalIndependenceDay.Name, 2018, time.November, 12),
		)

	suspendedInPortugal = cal.Holiday{Except: []int{2013, 2014, 2015}}

	holidaysPT = of(pt.Holidays).
			changed(pt.CorpoDeDeus, suspendedInPortugal).
			changed(pt.ImplantacaoDaRepublica, suspendedInPortugal).
			changed(pt.TodosOsSantos, suspendedInPortugal).
			changed(pt.RestauracaoDaIndependencia, suspendedInPortugal)

	holidaysRO = of(ro.Holidays).changed(ro.ZiuaUniriiPrincipatelorRomane, cal.Holiday{StartYear: 2016})

	holidaysSE = of(se.Holidays).without(se.Midsommarafton, se.Julafton, se.Nyarsafton)

	holidaysSI = of(si.Holidays).
			changed(si.NovoLeto2, cal.Holiday{Except: []int{2013, 2014, 2015, 2016}}).
			with(once("dan solidarnosti", 2023, time.August, 14))

	holidaysSK = of(sk.Holidays).
			changed(sk.Constitution, cal.Holiday{EndYear: 2023}).
			changed(sk.Freedom, cal.Holiday{EndYear: 2024}).
			changed(sk.Liberation, cal.Holiday{Except: []int{2026}}).
			changed(sk.LadyOfSorrows, cal.Holiday{Except: []int{2026}}).
			with(once("Výročie Deklarácie slovenského národa", 2018, time.October, 30))
)

// These governments give weekdays off by decree, mostly between a holiday and a weekend.
const (
	bulgarianDaysOff = `
	2010-05-07 2010-12-31 2011-03-04 2011-05-23 2011-09-05 2011-09-23 2012-01-02 2012-04-30 2012-05-25
	2012-09-07 2012-12-31 2013-05-02 2013-12-23 2013-12-31 2014-05-02 2014-05-05 2014-12-31 2015-01-02
	2015-03-02 2015-09-21 2015-12-31 2016-03-04 2016-05-23 2016-09-05 2016-09-23 2025-12-31 2026-01-02`
	hungarianDaysOff = `
	2010-12-24 2011-03-14 2011-10-31 2012-03-16 2012-04-30 2012-10-22 2012-11-02 2012-12-24 2012-12-31
	2013-08-19 2013-12-24 2013-12-27 2014-05-02 2014-10-24 2014-12-24 2015-01-02 2015-08-21 2015-12-24
	2016-03-14 2016-10-31 2018-03-16 2018-04-30 2018-10-22 2018-11-02 2018-12-24 2018-12-31 2019-08-19
	2019-12-24 2019-12-27 2020-08-21 2020-12-24 2021-12-24 2022-03-14 2022-10-31 2024-08-19 2024-12-24
	2024-12-27 2025-05-02 2025-10-24 2025-12-24 2026-01-02 2026-08-21 2026-12-24`
)

// holidays is a country's list. Its methods change it in place.
type holidays []*cal.Holiday

// of copies one of the library's lists.
func of(list []*cal.Holiday) holidays { return slices.Clone(list) }

func (list holidays) with(more ...*cal.Holiday) holidays { return append(list, more...) }

func (list holidays) without(gone ...*cal.Holiday) holidays {
	return slices.DeleteFunc(list, func(h *cal.Holiday) bool { return slices.Contains(gone, h) })
}

// changed gives one holiday another name or other years.
func (list holidays) changed(old *cal.Holiday, changes cal.Holiday) holidays {
	list[slices.Index(list, old)] = old.Clone(&changes)
	return list
}

// inLieuFrom has a holiday in a weekend give a day off only from a year on. Its own date counts in every year.
func (list holidays) inLieuFrom(year int) holidays {
	for i, h := range list {
		if h.Observed != nil {
			list[i] = h.Clone(&cal.Holiday{StartYear: year})
			list = append(list, &cal.Holiday{Name: h.Name, Month: h.Month, Day: h.Day, Func: cal.CalcDayOfMonth})
		}
	}
	return list
}

// decreed adds single days, which are given as dates between spaces.
func (list holidays) decreed(name, dates string) holidays {
	for date := range strings.FieldsSeq(dates) {
		day, _ := time.Parse(time.DateOnly, date) // they are constants
		list = append(list, once(name, day.Year(), day.Month(), day.Day()))
	}
	return list
}

// lapsingOnSundays is for a country whose regions each choose another day then.
func (list holidays) lapsingOnSundays() holidays {
	for i, h := range list {
		list[i] = h.Clone(nil)
		list[i].Func = func(_ *cal.Holiday, year int) time.Time {
			day := h.Func(h, year)
			if day.Weekday() == time.Sunday {
				return time.Time{}
			}
			return day
		}
	}
	return list
}

func easter(name string) *cal.Holiday { return aa.Easter.Clone(&cal.Holiday{Name: name}) }

func pentecost(name string) *cal.Holiday { return aa.Pentecost.Clone(&cal.Holiday{Name: name}) }

func sunday(name string, nth int, month time.Month) *cal.Holiday {
	return &cal.Holiday{Name: name, Month: month, Weekday: time.Sunday, Offset: nth, Func: cal.CalcWeekdayOffset}
}

func until(lastYear int, name string, month time.Month, day int) *cal.Holiday {
	return &cal.Holiday{Name: name, Month: month, Day: day, EndYear: lastYear, Func: cal.CalcDayOfMonth}
}

func once(name string, year int, month time.Month, day int) *cal.Holiday {
	return until(year, name, month, day).Clone(&cal.Holiday{StartYear: year})
}

// neverOnSunday moves a day to the Saturday before.
func neverOnSunday(h *cal.Holiday, year int) time.Time {
	day := cal.CalcDayOfMonth(h, year)
	if day.Weekday() == time.Sunday {
		return day.AddDate(0, 0, -1)
	}
	return day
}

// everyFifthYear is when most Dutch people have Liberation Day off.
func everyFifthYear(h *cal.Holiday, year int) time.Time {
	if year%5 != 0 {
		return time.Time{}
	}
	return cal.CalcDayOfMonth(h, year)
}
