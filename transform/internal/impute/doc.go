// Package impute turns a meter's readings into amounts, and fills their gaps by the ETD's published method.
// It works on slices and does no I/O. The amounts are called Diffs here, as their columns are.
//
// A run takes each meter of a home through these steps:
//
//  1. [Blank] makes the readings null that cannot be true, and [Diffs] takes the rises of the others.
//  2. [UpperBound] decides which homes count in the project's average, and [OwnLimit] how far this meter can rise.
//  3. [Series.Fill] fills each gap by the first rule that fits, mostly in the shape of that average.
//  4. [Series.Gaps] lists what was filled, and [Series.Summarise] counts it.
//
// The default method puts package counter in the place of the first step, and package analog after the third.
//
// docs/pipeline.md gives the rules, and docs/differences.md the ways in which they depart from etdtransform's.
// Their numbers are part of that contract, and are not there to be tuned.
package impute
