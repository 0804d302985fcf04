clock: UTC
run: {intervals: [60min, 6h, 24h]}
notify: {command: never-run}
imports:
  - name: Synthetic
    time: {column: Timestamp, zone: Europe/Amsterdam}
    home: {column: Meter}
    variables:
      - {name: ElektriciteitNetgebruikHoog, column: Import}
