# Each home's lowest, highest and mean power per hour, with the weather, the calendar and lags.
# Copy it into the demo's folder, or a workspace that has been run and has weather, and:
#   etd features hourly.yaml --from 2023-01-01 --to 2023-12-31 --out hourly.parquet
timezone: Europe/Amsterdam
sources:
  - class: EtdSource
    params:
      columns: [Netuitwisseling, ElektriciteitsgebruikTotaalWarmtepomp, ZonopwekBruto]
      unit: kW
      rename: {Netuitwisseling: net_kw, ElektriciteitsgebruikTotaalWarmtepomp: heat_pump_kw, ZonopwekBruto: pv_kw}
  - class: KnmiSource
    params: {columns: [Temperatuur, Windsnelheid]}
  - class: CalendarSource
    params: {country: NL, holidays: binary, weekday: number, hour: number}
transformers:
  - class: ResampleTransformer
    params: {freq: 1h, agg: {"*_kw": [min, max, mean]}}
  - class: LagTransformer
    params: {columns: [net_kw_mean, Temperatuur], lags: [1, 7], freq: day}
validators:
  - {class: CoverageValidator, params: {columns: net_kw_mean, min_coverage: 0.9}}
