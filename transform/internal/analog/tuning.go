package analog

import "github.com/etd-explorer/etd/data"

// These constants are the same for all data. None follows from theory, and none is a sharp optimum: they were chosen
// with the backtest of two public sets of real homes in view, and each comment says what a value trades off.
//
// The figures below are from etd backtest on the Swiss set, where the step error is 54.7% and runs from 54.5% to
// 55.8% with the seed. Where a comment has no figure, half or twice the value moves that error by under 0.4 points.
// But that set has seven weeks of one meter, so it cannot judge what concerns another year or season, a home's
// other meters, or a gap without a jump. After a change, bring the scores in docs/imputation.md up to date.

// Which days a piece borrows from, and how much each weighs.
const (
	// pieceLength divides a long gap by the clock, so that a day that has a gap of its own in the night can
	// still lend its evening.
	pieceLength = data.Day / 4

	// farthestDay reaches the same season of the year before or after, with five weeks to spare.
	farthestDay = 400
	// otherYearDays is how far away that same season counts as. Habits change in a year, so it is not as
	// good as last week, but it is better than another season.
	otherYearDays = 21
	// recentDays is the distance at which a day weighs half. A lower value follows the weather more closely,
	// on fewer days. The step error is 54.4% at half of it, and 55.2% at twice.
	recentDays = 3

	// fewestDays of history are needed to borrow at all. With fewer, one odd day would decide the fill.
	fewestDays = 3
	// A gap of one piece takes this many days for each of its rows, within these bounds. It needs many to find
	// its matches, but short gaps are numerous and little depends on each.
	daysPerRow      = 12
	daysForShortest = 16
	mostDays        = 90
	// daysPerPiece is for a longer gap, whose pieces share the work.
	daysPerPiece = 48

	// People live by the week. A day weighs this many times more if it is the same weekday,
	// or else if it is of the same type: a working day or a weekend day. Much more makes the fill worse:
	// at 8 for the same weekday, the step error is 55.5%.
	sameWeekdayWeight = 4
	sameDayTypeWeight = 2
	// smoothedPenalty lowers the weight of a day with short gaps of its own, whose fills have no true peaks.
	// A day weighs half if one in this many rows is such a fill.
	smoothedPenalty = 10

	// A day weighs half if its total is this [unlike] that of a gap of one piece, or this unlike what is wanted
	// of a day in a longer gap. Lower values keep to the days that are most alike, of which there are few.
	halfWeightInPiece = 0.3
	halfWeightInWeek  = 0.2
)

// What makes a stretch unlike a gap of one piece. The scores hardly change at half or twice any of these.
const (
	totalCost   = 0.5   // per factor e between their totals
	edgeCost    = 1.2   // the same for the roots of the values on either side, divided by the gap's hours
	shiftCost   = 0.13  // per gap's length that it lies earlier or later in the day
	dateCost    = 0.035 // per factor e in the days between them
	dayTypeCost = 0.03  // if only one is in a weekend

	// unknownEdges is how unlike the edges count as if a value there is null. At 0 they would pass for
	// a perfect match.
	unknownEdges = 0.2

	// A gap keeps baseMatches, and matchesPerDay for each day of its length, since shifted stretches overlap more as
	// they get longer. A gap of a few rows keeps no more than matchesPerRow for each. Fewer matches are more
	// like the gap, and more give steadier levels.
	matchesPerRow = 8
	baseMatches   = 48
	matchesPerDay = 144
)

// The levels.
const (
	// lowestShare of the borrowed values is left out at the low end, where many stretches together reach
	// further than any one does. More lifts the lowest levels, at the cost of the peaks.
	lowestShare = 0.02
	// A long gap can set a new record, which no borrowed stretch shows. So its peak is raised by one in this many
	// parts of the way from the peak to expect to the highest level.
	newRecordParts = 3

	// Weighing the borrowed days differently can only do so much. If the total that they reach is still this
	// [unlike] the week's amount, they are of another season, and the clues give the levels in their place.
	// That starts at a factor of 1.35 between the two, and is complete at a factor of 2.3. Lower values trust the clues
	// sooner, though they give a mean without the home's own peaks. Much higher ones keep a summer's export at the
	// levels of winter: TestASeasonWithoutHistory passes at half and at twice otherSeasonFull, and fails at five times.
	otherSeasonFrom = 0.3
	otherSeasonFull = 0.8
	// newSeason is how many times the home's busiest day a gap of days must hold for its fill to pass the
	// home's record. It is a little over 1, so that a busy week of a known season does not.
	newSeason = 1.1
)

// The order.
const (
	// The row next to a known value moves edgeShare of the way from its usual value to that one.
	// This fades by a factor e so many times per hour, which is to a third in half an hour.
	// Going all the way gives a step error of 55.4%.
	edgeShare        = 0.5
	edgeFadesPerHour = 2

	// matchShare is the say that its matches have in the order of a gap of up to two hours, beside the usual day.
	// The step error is 55.0% at half of it, and 56.6% at twice.
	matchShare = 0.6

	// A project usually lacks this share of its homes. Beyond that a gap is part of an outage, and its order moves
	// toward that of one real day, at most by realDayShare so that the usual day still orders equal values.
	// That trades the home's steps for the project's peaks. With --outage project, the step error is 66% and that of
	// the project's daily peak 2.0%. At half of realDayShare they are 60% and 2.3%.
	usuallyMissing = 0.2
	realDayShare   = 0.9
)

// The clues.
const (
	// leastGain is the share of a flow's variance that a clue must add to be picked. Less is mostly chance.
	leastGain = 0.02
	// clueDays are the nearest days that a clue is compared with. More are steadier, and lag the season.
	clueDays = 8
	// Clues give the levels for the share that they explain, to this power. So only those that tell nearly all
	// count, as the neighbours' PV does: 95% explained gives 81%, and 50% gives 6%. Weaker clues predict a mean,
	// which has no peaks.
	cluePower = 4

	// Clues that explain goodClues of a flow's variance also give the amount of a gap without a jump.
	// With worse ones, it is the amount of comparedDays nearest days.
	goodClues    = 0.5
	comparedDays = 12
)

// The gaps that are interpolated. These were chosen on real homes from which readings were taken out at random.
const (
	// A meter's losses are scattered if it has fewestScattered short gaps, of which leastAfterMeasured follow a
	// measured step. A device that reports seldom has next to none of those.
	fewestScattered    = 100
	leastAfterMeasured = 0.1
	// They are patchy if over patchyShare of its steps lie in short gaps, which takes the loss of three readings
	// in ten. With fewer lost, a gap between measured steps does better to borrow.
	patchyShare = 0.5

	// slopeShare is how far the ends of a sloping fill are from its mean, as a share of the mean's distance from the
	// farthest level next to it. More keeps more of the peaks, and has more of them in the wrong step.
	slopeShare = 0.4
)
