# tsdat's NCEI tutorial: ship observations to a plain Parquet table, with quality flags.
#   etd import --pipeline ncei.yaml arctic_ocean.sample_data.csv
imports:
  - name: ncei
    triggers: arctic_ocean.*\.csv
    table: ${OUT}/{name}.parquet
    time: {column: Time of Observation, format: "%Y-%m-%dT%H:%M:%S", zone: UTC}
    variables:
      - {name: latitude, column: Latitude, attrs: {valid_min: -90, valid_max: 90}}
      - {name: longitude, column: Longitude, attrs: {valid_min: -180, valid_max: 180}}
      # The file has inches of mercury. The tutorial takes them for hPa, and this follows it.
      - {name: pressure, column: Sea Level Pressure, input_units: hPa, units: dbar}
      - {name: temperature, column: Air Temperature, input_units: degF, units: degC}
      - {name: dew_point, column: Dew Point Temperature, input_units: degF, units: degC}
      - {name: wave_period, column: Wave Period, units: s, attrs: {valid_min: 0, valid_max: 30}}
      - {name: wave_height, column: Wave Height, input_units: ft, units: m}
      - {name: swell_direction, column: Swell Direction, attrs: {valid_min: 0, valid_max: 360}}
      - {name: swell_period, column: Swell Period, units: s, attrs: {valid_min: 0, valid_max: 30}}
      - {name: swell_height, column: Swell Height, input_units: ft, units: m}
      - {name: wind_direction, column: Wind Direction, dtype: int, attrs: {valid_min: 0, valid_max: 360}}
      - name: wind_speed
        column: Wind Speed
        units: m/s
        # For tenths of a knot, add input_units: knot.
        converters: [{class: ExpressionConverter, params: {expression: x / 10}}]
    quality:
      managers:
        - name: Time goes forward
          checker: CheckMonotonic
          handlers: [FailPipeline]
          apply_to: COORDS
        - name: Missing
          checker: CheckMissing
          handlers: [{class: RecordQualityResults, params: {assessment: bad, meaning: there is no value}}]
        - name: Below valid_min
          checker: CheckValidMin
          handlers: [RecordQualityResults]
        - name: Above valid_max
          checker: CheckValidMax
          handlers: [RecordQualityResults]
