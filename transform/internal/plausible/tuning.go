package plausible

import "time"

// These constants are the same for all data. None follows from theory. They were chosen with etd backtest on the first
// project of Zonnedael and on the first 15 of the 30 Swiss homes, so that the other homes can judge them.
// After a change, bring the coverage in docs/ranges.md up to date.

// Which stretches a piece borrows.
const (
	daysPerWeek = 7
	// farthestDay reaches the same season of another year, for a gap that is longer than most of one.
	farthestDay = 400
	// fewestDays are needed to tell how a home varies at all.
	fewestDays = 3
	// A piece looks at daysForShortest, and daysPerRow more for each of its rows, up to mostDays.
	// Short gaps are numerous, and little depends on each.
	daysForShortest = 12
	daysPerRow      = 4
	mostDays        = 60
	// Dinner is not at the same time every day, so a stretch may lie up to mostShifts steps earlier or later.
	shiftStep  = 30 * time.Minute
	mostShifts = 2
	// mostImputed of a stretch's rows may be fills, since few whole days have no gap at all.
	mostImputed = 0.25

	// A day weighs half at recentDays from the piece, and sameWeekdayWeight times more if it is the same weekday.
	recentDays        = 5
	sameWeekdayWeight = 2
	// A stretch weighs a quarter if its amount is this [unlike] that of the stored fill. The less sure that amount is,
	// the less it counts: it is exact for a whole closed gap, a guess for one day of it, and an estimate in an open one.
	unlikeIfFixed  = 0.15
	unlikeIfShared = 1.0
	unlikeIfOpen   = 2.0
)

// How far amounts stray from the stored fill, beyond the differences between the stretches.
const (
	// usualDrift is the change from week to week, as a share, of a home that has no two weeks to tell its own.
	usualDrift = 0.2
	// The drift over a gap grows with its length to the power of driftPower, up to mostDrift.
	driftPower = 0.3
	mostDrift  = 1.0

	// The days of a long gap have high and low spells of spellPerDrift times that drift. A spell lasts spellDays,
	// or longer in a gap that would otherwise have more than spellsPerGap.
	spellPerDrift = 0.8
	spellDays     = 5.0
	spellsPerGap  = 2.0

	// The level of a whole open gap is off by doubtPerDrift times the drift, and by doubtPerUnlike times how [unlike]
	// the stored estimate is to the home's nearest days, as it is in a season that the home has not seen.
	doubtPerDrift  = 0.3
	doubtPerUnlike = 0.5
)

// How peaks pass the home's record.
const (
	// The peaks of the tailDays highest days show how far above each other a home's records come.
	tailDays = 8
	// Chance moves a peak by jitterPerTail times that, and by leastJitter more. More makes the range of a
	// home's peak much wider, for few more cases held.
	jitterPerTail = 1.8
	leastJitter   = 0.005
	// Bending a stretch to a larger total takes no value more than headroom times that chance over the record.
	headroom = 2
	// One in this many fills takes the record for a bound.
	fillsPerBound = 6
)
