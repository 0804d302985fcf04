# What each home's electricity costs per month at day-ahead prices, before taxes and fees.
# Copy it into a workspace that has been run, set ENTSOE_API_KEY, and:
#   etd features cost.yaml --from 2023-01-01 --to 2023-12-31 --out cost.csv
timezone: Europe/Amsterdam
sources:
  - class: EtdSource
    params: {columns: Netuitwisseling, rename: {Netuitwisseling: net_kwh}}
  - class: EntsoeSource
    params: {country_code: NL, type: price}
source_validators:
  - {class: CoverageValidator, params: {columns: price}}
  - PlausibilityValidator
transformers:
  - {class: ResampleTransformer, params: {freq: 15min}}
  - class: LambdaTransformer
    params:
      columns:
        cost_eur: net_kwh * price / 1000
        known: not isnull(cost_eur)
  # A month is summed over the quarters that are known, and "known" gives their share.
  - class: ResampleTransformer
    params: {freq: month, min_coverage: 0}
