# How this workspace is imported and run. Every section is optional.
# Flags win over it, and those of a run hold until you change them or use --defaults.
# Relative paths start at this file, and ${NAME} stands for an environment variable.
# To use an example, take the "# " off its lines. 'etd check' validates the file.

# The offset from UTC that the stamps in the mapped folder have, all year.
# A folder that 'etd import' has filled knows its own.
# clock: UTC+1

# Where days begin, and clock times are told.
timezone: Europe/Amsterdam

# Where the data is.
# folders:
#   mapped: mapped
#   aggregate: aggregate
#   weather: weather

# The settings of 'etd run'. The backtest adds its scores to each run's record.
# run:
#   method: analog
#   bins: exact
#   tables: [household_calculated, project_*]
#   layout: parts
#   intervals: [15min, 60min, 24h]
#   backtest: true

# The most that a meter can rise in 5 minutes.
# limits:
#   ElektriciteitsgebruikWarmtepomp: 1.5

# A run for which one of these does not hold replaces nothing.
assertions:
  - homes_with_values >= 90

# How 'etd import' reads other files than HomeWizard's, DSMR-reader's and Fluvius's.
# 'etd import --suggest FILE' drafts an entry.
# imports:
#   - name: my-supplier
#     triggers: deliveries/.*\.csv
#     time: {column: Timestamp, zone: Europe/Amsterdam, marks: end}
#     home: {column: Meter}
#     values: readings
#     variables:
#       - {name: ElektriciteitNetgebruikHoog, column: Import}
#       - {name: Zon-opwekTotaal, column: PV, values: power, input_units: W}
#     quality:
#       managers:
#         - name: Frozen PV
#           checker: {class: CheckStuck, params: {rows: 24, ignore: 0}}
#           handlers: [RemoveFailedValues, RecordQualityResults]
#           apply_to: Zon-opwekTotaal

# Whom 'etd watch' tells of a failed run, a file that is set aside, a silent home or a new proven fault.
# notify:
#   webhook: ${ETD_WEBHOOK}
#   command: [./page-me.sh]
#   silent_after: 2 days

# Other settings for the same input. 'etd run --env trial' writes to aggregate-trial.
# environments:
#   trial:
#     run: {method: etd}

# An MLflow server that gets each run's settings and metrics, and no readings or ids.
# mlflow: {url: 'http://localhost:5000', experiment: etd}

# The rates of 'etd analyse bill', in euros without VAT. These are examples, and no supplier's.
# bill:
#   example: true         # take this line out once the rates are your own
#   vat_percent: 21
#   energy_tax: 0.09      # per kWh
#   tax_rebate: 520       # a year
#   grid_fee: 390         # a year
#   fixed: {price: 0.12, feed_in_pay: 0.06, feed_in_fee: 0.04, standing_charge: 72}
#   dynamic: {markup: 0.02, feed_in_fee: 0.02, standing_charge: 72}
#   prices: {class: EntsoeSource, params: {country_code: NL, type: price, prefer_15min: true}}

# The table that 'etd features' builds.
# sources:
#   - class: EtdSource
#     params: {columns: [Netuitwisseling, ZonopwekBruto]}
#   - class: CalendarSource
#     params: {country: NL, holidays: binary, weekday: number}
# transformers:
#   - {class: ResampleTransformer, params: {freq: 1h}}
#   - {class: LagTransformer, params: {columns: Netuitwisseling, lags: [1, 7], freq: day}}
# validators:
#   - {class: CoverageValidator, params: {columns: Netuitwisseling, min_coverage: 0.9}}
