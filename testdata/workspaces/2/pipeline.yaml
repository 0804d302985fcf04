timezone: Europe/Amsterdam
run: {intervals: [60min, 6h, 24h]}
limits: {Gasgebruik: 2}
assertions: [homes_with_values >= 90]
imports:
  - name: Synthetic
    time: {column: Timestamp, zone: Europe/Amsterdam}
    home: {column: Meter}
    variables:
      - {name: ElektriciteitNetgebruikHoog, column: Import}
      - {name: Zon-opwekTotaal, column: PV, values: power, input_units: W}
sources:
  - {class: EtdSource, params: {columns: Netuitwisseling}}
transformers: [ResampleTransformer]
environments:
  production:
    promotions:
      - run: "1"
        at: 2027-01-02 11:33:03 UTC
        version: (devel)
        method: etd
        intervals: [60min, 6h, 24h]
        limits:
          Gasgebruik: 2
