// Package counter recognises how a meter counts, and tells what it has counted.
// It works on slices and does no I/O.
//
// Real meters change their unit, show error values, fall back to a saved value, count in whole kWh, update once
// an hour, and catch up after a silence. None of that loses energy here: a rise is given up only if it cannot be
// true. [Count.Read] takes these steps, each on what the one before has left:
//
//  1. Where the readings break off, those in another unit are converted (scale.go) and those that cannot be true
//     are blanked (readings.go, standstill.go).
//  2. Amounts just below zero are taken for a defrost or for standby (negative.go).
//  3. A meter that updates seldom or counts in large units is recognised (rhythm.go, units.go), and each of its
//     rises is spread over the time that it is for (spread.go).
//  4. A rise that holds the energy of the pause before it is given back to that pause (late.go).
//
// What is still unknown is then an ordinary gap, for package impute to fill. Afterwards [Count.Flag] marks the rows
// that were mended. Where only the user can tell what a meter counted, [Count.Doubt] asks (doubt.go).
//
// The thresholds are rules of thumb, and each says what it keeps apart. Most are multiples of the meter's limit, so
// that they hold for any meter and step. docs/meters.md gives the rules to users, and docs/code.md says how to
// check a change to them.
package counter
