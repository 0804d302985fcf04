package plausible

import "time"

const (
	daysPerWeek = 7
	farthestDay = 400
	fewestDays  = 3
	shiftStep   = 30 * time.Minute
)

var (
	mostImputed        = 0.25
	daysForShortest    = 12
	daysPerRow         = 4
	mostDays           = 60
	mostShifts         = 2
	recentDays         = 5.0
	sameWeekdayWeight  = 2.0
	halfWeightIfFixed  = 0.15
	halfWeightIfShared = 0.5
	halfWeightIfOpen   = 2.0
	doubtPerDrift      = 0.7
	driftPower         = 0.3
	mostLevelError     = 1.0
	spellLasts         = 0.8
	spellPerDrift      = 1.0
	usualDrift         = 0.2
	doubtPerUnlike     = 0.5
	tailDays           = 8
	headroom           = 1.25
	leastJitter        = 0.02
	jitterPerTail      = 1.0
)
