// Package plausible tells how much a figure rests on imputation. It fills a series' gaps again in several ways that
// are each as likely as the truth, and gives the range in which nine in ten of the figures from those fills lie.
// It works on slices, needs only what the outputs hold, and does no I/O.
//
// [Series.Draw] makes the [Fills] of one home:
//
//  1. Each gap is cut into pieces of a day at most (draw.go).
//  2. For each fill, a piece borrows one stretch that the home has measured at like hours of a nearby day. Those with
//     about the amount of the stored fill are the likeliest, since that amount holds what the meter's counter and
//     the neighbours tell of the weather (borrow.go).
//  3. The pieces get amounts. Those of a closed gap add up to its jump, and those of an open gap to the stored
//     estimate with an error (amounts.go).
//  4. Each stretch is bent to its amount, in a way that may pass the home's record about as often as the home does
//     (shape.go).
//
// [Fills.Total] and [Fills.Peak] give the ranges, and ranked.go has those of other figures. [Fills.Resampled] takes
// the fills to a longer step, and a [Group] adds up those of several homes. docs/ranges.md has the measured coverage.
//
// Package analog blends many stretches into the one best fill. This one keeps them apart, to show how they differ.
package plausible
