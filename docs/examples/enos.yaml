# EnOS' hourly training table for wind farms, from turbine readings and two weather models.
#   readings/masterid=.../type=speeds|powers/*.csv   with utcTimeStamp, value
#   weather/type=EC|GFS/*.csv                        with utcTimeStamp, pres, tmp, wd, ws, weatherpublishstarttime
#   etd features enos.yaml --from 2018-07-01 --to 2018-07-31 --out training --partition-by masterid
sources:
  - class: PartitionedSource
    params: {folder: readings, where: {type: speeds}, rename: {value: speed}, duplicates: mean}
  - class: PartitionedSource
    params: {folder: readings, where: {type: powers}, rename: {value: power}, duplicates: mean}
  - class: ForecastSource
    params: &model
      folder: weather
      where: {type: EC}
      prefix: ec
      issue_column: weatherpublishstarttime
      origin: "00:00"
      origin_every: 2d
      directions: wd
      duplicates: mean
      density: {pressure: pres, pressure_units: Pa, temperature: tmp, temperature_units: degC}
  - class: ForecastSource
    params: {<<: *model, where: {type: GFS}, prefix: gfs}
  - class: CalendarSource
    params: {country: NL, timezone: UTC, hour: number}
transformers:
  - {class: ResampleTransformer, params: {freq: 1h, min_coverage: 0.5}}
  - class: SelectTransformer
    params:
      columns: [hour, ec_origin, ec_horizon, ec_set,
                ec_issue_time, ec_ws, ec_wd, ec_tmp, ec_pres, ec_rho, ec_lead,
                gfs_issue_time, gfs_ws, gfs_wd, gfs_tmp, gfs_pres, gfs_rho, gfs_lead, speed, power]
      rename: {time_utc: x_basic_time, hour: x_basic_hour,
               ec_origin: x_basic_forecast_time, ec_horizon: x_basic_horizon, ec_set: i_set,
               ec_issue_time: ec_nwp_time, ec_pres: ec_press, ec_lead: ec_dist,
               gfs_issue_time: gfs_nwp_time, gfs_pres: gfs_press, gfs_lead: gfs_dist}
validators:
  - ContinuityValidator
