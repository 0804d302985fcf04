clock: UTC
run: {intervals: [60min, 6h, 24h]}
imports:
  - name: Synthetic
    time: {column: Timestamp, zone: UTC, marks: end}
    home: {column: Meter}
    variables:
      - {name: ElektriciteitNetgebruikHoog, column: Import, values: energy}
