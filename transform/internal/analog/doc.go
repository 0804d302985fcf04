// Package analog fills gaps with values that the home itself has had at like times, so that peaks survive.
// It works on slices and does no I/O.
//
// It starts from the ETD's fill, which decides what kind of gap each is, and keeps every closed gap's sum.
// Its idea is to work out two things apart: the levels, which are the values that occur in a gap, and their order.
// The first can be told far better than the second, and a fill that hedges on the order has no peaks.
//
// [Filler.Fill] first learns about the home:
//
//   - the history of each flow, which is a meter or the meters for one direction at the grid (flow.go);
//   - when each tariff holds (tariff.go);
//   - which balances between its meters hold (balance.go);
//   - how each flow changes with the other flows and with the neighbours, which are its clues (relations.go, clues.go).
//
// It then takes the flows in turn, from the sun to the devices to the grid, and fills each gap so (gap.go):
//
//  1. The gap is cut into pieces of half a day at most, and those are grouped in weeks (pieces.go).
//  2. Each piece borrows its own hours from the nearest days on which they are known (borrow.go).
//     A gap of one piece keeps the stretches that match it best (matches.go).
//  3. Each week gets an amount: its share of the jump, or an estimate where there is no jump (gap.go).
//  4. The borrowed stretches are weighted to give that amount, and their values make the levels (levels.go).
//  5. The rows are ranked by the usual day, the gap's edges and the clues, and take the levels in that order
//     (order.go). No row may raise the project's peak of the day (project.go).
//
// A gap with too few days to borrow from gets a simpler fill (fallback.go), and so do short gaps among many others
// (interpolate.go). PV and export are kept out of the night (daylight.go). Amounts then move within the gaps until
// the meters agree (balance.go). Last, the values get the decimals that their meter has (resolution.go).
//
// The constants that steer the result are in tuning.go. docs/imputation.md has the method's scores.
package analog
