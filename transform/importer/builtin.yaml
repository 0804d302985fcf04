# The exports that need no configuration.
# Register 1 is the low tariff here, and the importer swaps those of a Belgian meter.
- name: HomeWizard
  time: {column: time, zone: Europe/Amsterdam}
  variables:
    - {name: ElektriciteitNetgebruikLaag, column: Import T1 kWh}
    - {name: ElektriciteitNetgebruikHoog, column: Import T2 kWh}
    - {name: ElektriciteitTerugleveringLaag, column: Export T1 kWh}
    - {name: ElektriciteitTerugleveringHoog, column: Export T2 kWh}
    - {name: Gasgebruik, column: Total gas used}

- name: DSMR-reader
  time: {column: Hour Start, zone: Europe/Amsterdam, marks: start}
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
