package transform

import "time"

// Progress is a snapshot of any job: a run, an import, a feature table, an analysis or a backtest.
type Progress struct {
	// Fraction is the share of all work that is done, from 0 to 1.
	Fraction float64
	// Activity says in a few words what is being done.
	Activity string
	// Stages has none selected unless the job is a run.
	Stages [NumStages]StageProgress
}

// StageProgress counts the homes that a stage has done. Total is 0 until the stage is planned.
type StageProgress struct {
	Done, Total int
	Selected    bool
}

// TimeLeft extrapolates from the time that the job has taken. It is false while that would be a guess.
func (p Progress) TimeLeft(elapsed time.Duration) (time.Duration, bool) {
	// Before this, the time is mostly that of starting up.
	const leastFraction = 0.02
	if p.Fraction < leastFraction {
		return 0, false
	}
	return time.Duration(float64(elapsed) * (1 - p.Fraction) / p.Fraction), true
}

// stageCosts are about the stages' shares of a whole run's time.
var stageCosts = [NumStages]float64{
	Combine:   0.15,
	Average:   0.1,
	Impute:    0.35,
	Calculate: 0.15,
	Resample:  0.15,
	Aggregate: 0.1,
}

// ofStages is the share of a run's work that its stages have done.
func (p Progress) ofStages() float64 {
	var done, all float64
	for s, count := range p.Stages {
		if count.Selected {
			done += stageCosts[s] * float64(count.Done) / float64(max(count.Total, 1))
			all += stageCosts[s]
		}
	}
	return done / all
}
