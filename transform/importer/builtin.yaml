# The exports that need no configuration.
- name: HomeWizard
  time: {column: time, zone: Europe/Amsterdam}
  numbered_tariffs: true
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: Import T1 kWh}
    - {name: ElektriciteitNetgebruikHoog, column: Import T2 kWh}
    - {name: ElektriciteitTerugleveringLaag, column: Export T1 kWh}
    - {name: ElektriciteitTerugleveringHoog, column: Export T2 kWh}
    - {name: Gasgebruik, column: Total gas used}

- name: DSMR-reader
  time: {column: Hour Start, zone: Europe/Amsterdam, marks: start}
  numbered_tariffs: true
  values: energy
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: "Electricity 1 (Dutch Users: Low Tariff)"}
    - {name: ElektriciteitNetgebruikHoog, column: "Electricity 2 (Dutch Users: Normal Tariff)"}
    - {name: ElektriciteitTerugleveringLaag, column: "Electricity 1 Returned (Dutch Users: Low Tariff)"}
    - {name: ElektriciteitTerugleveringHoog, column: "Electricity 2 Returned (Dutch Users: Normal Tariff)"}
    - {name: Gasgebruik, column: Gas}

- name: Fluvius
  time: {column: Van datum, time_of_day: Van tijdstip, zone: Europe/Brussels, marks: start}
  home: {column: [EAN, EAN-code]}
  values: energy
  zero_when: {Validatiestatus: Geen verbruik}
  estimated_when: {Validatiestatus: Geschat}
  variables:
    - {name: ElektriciteitNetgebruikHoog, column: Volume, when: {Register: Afname Dag, Eenheid: kWh}}
    - {name: ElektriciteitNetgebruikLaag, column: Volume, when: {Register: Afname Nacht, Eenheid: kWh}}
    - {name: ElektriciteitTerugleveringHoog, column: Volume, when: {Register: Injectie Dag, Eenheid: kWh}}
    - {name: ElektriciteitTerugleveringLaag, column: Volume, when: {Register: Injectie Nacht, Eenheid: kWh}}
    - {name: ElektriciteitNetgebruik, column: Volume, when: {Register: Afname Actief, Eenheid: kWh}}
    - {name: ElektriciteitTeruglevering, column: Volume, when: {Register: Injectie Actief, Eenheid: kWh}}
    - {name: Gasgebruik, column: Volume, when: {Register: Afname, Eenheid: m3}}

- name: Fluvius
  time: {column: From (date), time_of_day: From (time), zone: Europe/Brussels, marks: start}
  home: {column: EAN code}
  values: energy
  zero_when: {Validation status: No consumption}
  estimated_when: {Validation status: Estimated}
  variables:
    - {name: ElektriciteitNetgebruikHoog, column: Volume, when: {Register: Offtake Day, Unit: kWh}}
    - {name: ElektriciteitNetgebruikLaag, column: Volume, when: {Register: Offtake Night, Unit: kWh}}
    - {name: ElektriciteitTerugleveringHoog, column: Volume, when: {Register: Injection Day, Unit: kWh}}
    - {name: ElektriciteitTerugleveringLaag, column: Volume, when: {Register: Injection Night, Unit: kWh}}
    - {name: Gasgebruik, column: Volume, when: {Register: Offtake, Unit: m3}}

- name: P1 telegrams
  time: {column: time, zone: Europe/Amsterdam}
  needs: [gas time, 1.8.1, 2.8.2]
  numbered_tariffs: true
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: 1.8.1}
    - {name: ElektriciteitNetgebruikHoog, column: 1.8.2}
    - {name: ElektriciteitTerugleveringLaag, column: 2.8.1}
    - {name: ElektriciteitTerugleveringHoog, column: 2.8.2}
    - {name: Gasgebruik, column: gas, time_column: gas time}

- name: Eneco
  time: {column: Datum, zone: Europe/Amsterdam}
  estimated_when: {"Geschat? (1)": Y}
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: Meterstand laagtarief (El 1)}
    - {name: ElektriciteitNetgebruikHoog, column: Meterstand hoogtarief (El 2)}
    - {name: ElektriciteitTerugleveringLaag, column: Meterstand laagtarief (El 3)}
    - {name: ElektriciteitTerugleveringHoog, column: Meterstand hoogtarief (El 4)}

# Gas has another EAN than the electricity of the same home, so the file's name tells the home.
- name: Engie
  time: {column: Datum, zone: Europe/Amsterdam, marks: start}
  needs: [EAN, Type, Piek]
  values: energy
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: Verbruik, when: {Type: Elektriciteit, Piek: [false, onwaar]}}
    - {name: ElektriciteitNetgebruikHoog, column: Verbruik, when: {Type: Elektriciteit, Piek: [true, waar]}}
    - name: ElektriciteitTerugleveringLaag
      column: Verbruik
      when: {Type: Teruglevering, Piek: [false, onwaar]}
      converters: &unsigned [{classname: ExpressionConverter, parameters: {expression: abs(x)}}]
    - name: ElektriciteitTerugleveringHoog
      column: Verbruik
      when: {Type: Teruglevering, Piek: [true, waar]}
      converters: *unsigned
    - {name: Gasgebruik, column: Verbruik, when: {Type: Gas}}

- name: Engie
  time: {column: Datum, zone: Europe/Amsterdam, marks: start}
  needs: [EAN, Type]
  values: energy
  variables:
    - {name: ElektriciteitNetgebruik, column: Verbruik, when: {Type: Elektriciteit}}
    - {name: ElektriciteitTeruglevering, column: Verbruik, when: {Type: Teruglevering}, converters: *unsigned}
    - {name: Gasgebruik, column: Verbruik, when: {Type: Gas}}

- name: Greenchoice
  time: {column: OpnameDatum, zone: Europe/Amsterdam}
  needs: [StandDal]
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: StandDal}
    - {name: ElektriciteitNetgebruikHoog, column: StandNormaal}
    - {name: ElektriciteitTerugleveringLaag, column: TerugleveringDal}
    - {name: ElektriciteitTerugleveringHoog, column: TerugleveringNormaal}

# Each day ends with a row that has no usage and repeats the next stamp, so only the readings agree.
- name: NextEnergy
  time: {column: Date Time UTC, zone: UTC}
  needs: [Usage, Direction, Unit]
  estimated_when: {Is Missing: [true, waar, 1]}
  variables:
    - {name: ElektriciteitNetgebruik, column: Reading Start, when: {Unit: kWh, Direction: levering}}
    - {name: ElektriciteitTeruglevering, column: Reading Start, when: {Unit: kWh, Direction: teruglevering}}
    - {name: Gasgebruik, column: Reading Start, when: {Unit: m3, Direction: levering}}

# Its gas is in m3, whatever the column's name says.
- name: Zonneplan
  time: {column: DateFrom, zone: Europe/Amsterdam, marks: start}
  values: energy
  variables:
    - {name: ElektriciteitNetgebruik, column: ElectricityConsumptionUsageKwh}
    - {name: ElektriciteitTeruglevering, column: ElectricityProductionUsageKwh, converters: *unsigned}
    - {name: Gasgebruik, column: GasUsageKwh}

# The number of a gas meter starts with G.
- name: Liander
  time: {column: meterreadingdate, zone: Europe/Amsterdam}
  needs: [meternummer]
  numbered_tariffs: true
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: reading1, when: {meternummer: E*}}
    - {name: ElektriciteitNetgebruikHoog, column: reading2, when: {meternummer: E*}}
    - {name: ElektriciteitTerugleveringLaag, column: reading3, when: {meternummer: E*}}
    - {name: ElektriciteitTerugleveringHoog, column: reading4, when: {meternummer: E*}}
    - {name: Gasgebruik, column: reading1, when: {meternummer: G*}}

- name: SlimmeMeterPortal
  time: &portal {column: datum_tijd, zone: Europe/Amsterdam, marks: end}
  values: energy
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: levering_laag}
    - {name: ElektriciteitNetgebruikHoog, column: levering_normaal}
    - {name: ElektriciteitTerugleveringLaag, column: teruglevering_laag}
    - {name: ElektriciteitTerugleveringHoog, column: teruglevering_normaal}

- name: SlimmeMeterPortal
  time: *portal
  needs: [teruglevering, buitentemperatuur]
  values: energy
  variables:
    - {name: ElektriciteitNetgebruik, column: levering}
    - {name: ElektriciteitTeruglevering, column: teruglevering}

# Only its export of gas has no column for what went back.
- name: SlimmeMeterPortal
  time: *portal
  needs: [buitentemperatuur]
  variables:
    - {name: Gasgebruik, column: levering, values: energy}

- name: Energie Manager
  time: {column: moment}
  needs: [moment-date, code, factor]
  variables:
    - {name: ElektriciteitNetgebruik, column: value, when: {code: ellm, factor: 0.001}, input_units: Wh}
    - {name: ElektriciteitTeruglevering, column: value, when: {code: eltm, factor: 0.001}, input_units: Wh}
    - {name: Gasgebruik, column: value, when: {code: [gasm, agasm], factor: 0.001}, input_units: l}

# It has a file for each meter, without a header. Those without "orig" or "produ" repeat the others.
- name: Toon
  time: {column: column 1}
  home: {path: '([^/]+?)(?:\.zip)?/[^/]*$'}
  pass_over: '_(5min|5yrhours|10yrdays)\.csv$'
  input_units: Wh
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: column 2, path: elec_quantity_lt_orig_\w+_5yrhours}
    - {name: ElektriciteitNetgebruikHoog, column: column 2, path: elec_quantity_nt_orig_\w+_5yrhours}
    - {name: ElektriciteitTerugleveringLaag, column: column 2, path: elec_quantity_lt_produ_\w+_5yrhours}
    - {name: ElektriciteitTerugleveringHoog, column: column 2, path: elec_quantity_nt_produ_\w+_5yrhours}
    - {name: Zon-opwekTotaal, column: column 2, path: elec_solar_quantity_\w+_5yrhours}
    - {name: Gasgebruik, column: column 2, path: gas_quantity_\w+_5yrhours, input_units: l}

# A row has the readings at the end of the hour that it names. Without a gas meter, that reading is 0.
- name: P1 monitor
  time: {column: TIMESTAMP, zone: Europe/Amsterdam}
  needs: [VERBR_KWH_181, TARIEFCODE, VERBR_GAS_X]
  numbered_tariffs: true
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: VERBR_KWH_181, marks: start}
    - {name: ElektriciteitNetgebruikHoog, column: VERBR_KWH_182, marks: start}
    - {name: ElektriciteitTerugleveringLaag, column: GELVR_KWH_281, marks: start}
    - {name: ElektriciteitTerugleveringHoog, column: GELVR_KWH_282, marks: start}
    - {name: Gasgebruik, column: VERBR_GAS_2421, marks: start, fill_value: 0}

# These are the usual names of a smart meter's sensors. "Feed in" is into the home, and "feed out" is export.
- name: Home Assistant
  time: {column: last_changed, zone: Europe/Amsterdam}
  needs: [entity_id]
  numbered_tariffs: true
  variables:
    - name: ElektriciteitNetgebruikLaag
      column: state
      when:
        entity_id:
          - sensor.electricity_meter_feed_in_tariff_1
          - sensor.electricity_meter_energy_consumption_tarif_1
          - sensor.p1_meter_energy_import_tariff_1
    - name: ElektriciteitNetgebruikHoog
      column: state
      when:
        entity_id:
          - sensor.electricity_meter_feed_in_tariff_2
          - sensor.electricity_meter_energy_consumption_tarif_2
          - sensor.p1_meter_energy_import_tariff_2
    - name: ElektriciteitTerugleveringLaag
      column: state
      when:
        entity_id:
          - sensor.electricity_meter_feed_out_tariff_1
          - sensor.electricity_meter_energy_production_tarif_1
          - sensor.p1_meter_energy_export_tariff_1
    - name: ElektriciteitTerugleveringHoog
      column: state
      when:
        entity_id:
          - sensor.electricity_meter_feed_out_tariff_2
          - sensor.electricity_meter_energy_production_tarif_2
          - sensor.p1_meter_energy_export_tariff_2
    - {name: Gasgebruik, column: state, when: {entity_id: [sensor.gas_meter, sensor.gas_meter_gas_consumption]}}

- name: Enphase
  time: {column: Date/Time, zone: Europe/Amsterdam, marks: start, order: mdy}
  needs: [Energy Produced (Wh)]
  values: energy
  input_units: Wh
  variables:
    - {name: Zon-opwekTotaal, column: Energy Produced (Wh)}
    - {name: ElektriciteitNetgebruik, column: Imported from Grid (Wh)}
    - {name: ElektriciteitTeruglevering, column: Exported to Grid (Wh)}

- name: SolarEdge
  time: &solaredge {column: date, zone: Europe/Amsterdam, marks: start}
  path: ', energy\.values$'
  needs: [timeUnit, unit]
  variables:
    - {name: Zon-opwekTotaal, column: value, when: {unit: Wh}, values: energy, input_units: Wh}

- name: SolarEdge
  time: *solaredge
  path: ', energyDetails\.meters\.values$'
  needs: [timeUnit, unit, type]
  values: energy
  input_units: Wh
  variables:
    - {name: Zon-opwekTotaal, column: value, when: {unit: Wh, type: Production}}
    - {name: ElektriciteitNetgebruik, column: value, when: {unit: Wh, type: Purchased}}
    - {name: ElektriciteitTeruglevering, column: value, when: {unit: Wh, type: FeedIn}}

- name: SMA
  time: {column: "DD.MM.YYYY hh:mm:ss", zone: Europe/Amsterdam}
  variables:
    - {name: Zon-opwekTotaal, column: "Metering.TotWhOut [Wh]", input_units: Wh}
    - {name: ElektriciteitNetgebruik, column: "Metering.GridMs.TotWhIn [Wh]", input_units: Wh}
    - {name: ElektriciteitTeruglevering, column: "Metering.GridMs.TotWhOut [Wh]", input_units: Wh}

# A meter of three phases is taken to be on the home's connection.
- name: Shelly
  time: {column: Date/time UTC, zone: UTC, marks: start}
  values: energy
  input_units: Wh
  variables:
    - name: ElektriciteitNetgebruik
      sum: [Active energy Wh (A), Active energy Wh (B), Active energy Wh (C)]
    - name: ElektriciteitTeruglevering
      sum: [Returned energy Wh (A), Returned energy Wh (B), Returned energy Wh (C)]
