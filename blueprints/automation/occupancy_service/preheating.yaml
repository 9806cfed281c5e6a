blueprint:
  name: Heat a room before it is used
  description: >-
    Warms a room ahead of the next expected arrival and while someone has settled in it, and saves energy otherwise.
    A temperature that you set by hand holds until the room next empties, even over a restart.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    settled:
      name: Settled sensor
      description: Such as binary_sensor.occupancy_office_settled. It ignores people who only pass through.
      selector:
        entity:
          filter: {domain: binary_sensor, device_class: occupancy}
    next_arrival:
      name: Next arrival sensor
      description: Such as sensor.occupancy_office_next_arrival.
      selector:
        entity:
          filter: {domain: sensor, device_class: timestamp}
    thermostat:
      name: Thermostat
      selector:
        entity:
          filter: {domain: climate}
    comfort:
      name: Temperature in use
      description: In the unit that Home Assistant shows.
      selector:
        number: {min: 5, max: 90, step: 0.5, mode: box}
    saving:
      name: Temperature when empty
      selector:
        number: {min: 5, max: 90, step: 0.5, mode: box}
    lead:
      name: Time to warm up
      default: 45
      selector:
        number: {min: 0, max: 240, unit_of_measurement: min}

mode: queued

variables:
  settled: !input settled
  next_arrival: !input next_arrival
  thermostat: !input thermostat
  comfort: !input comfort
  saving: !input saving
  lead: !input lead

triggers:
  - {id: left, trigger: state, entity_id: !input settled, from: "on", to: "off"}
  - {id: settled, trigger: state, entity_id: !input settled, from: "off", to: "on"}
  - {id: check, trigger: state, entity_id: !input next_arrival, not_to: unavailable}
  - {id: check, trigger: time_pattern, minutes: /5}

conditions:
  - "{{ has_value(settled) and not is_state(next_arrival, 'unavailable') }}"
  - "{{ states(thermostat) not in ['off', 'unavailable'] and state_attr(thermostat, 'temperature') is number }}"

actions:
  - variables:
      # Someone who is up to half an hour late is still expected.
      expected: >-
        {{ has_value(next_arrival)
           and -30 <= (as_timestamp(states(next_arrival)) - as_timestamp(now())) / 60 <= lead }}
      wanted: "{{ comfort if expected or is_state(settled, 'on') else saving }}"
      present: "{{ state_attr(thermostat, 'temperature') }}"
      # Thermostats round. Any temperature but our two was set by hand.
      ours: "{{ (present - comfort) | abs < 0.3 or (present - saving) | abs < 0.3 }}"
  - condition: template
    value_template: >-
      {{ (present - wanted) | abs >= 0.3
         and (trigger.id == 'left' or ours and (trigger.id == 'settled' or is_state(settled, 'off'))) }}
  - action: climate.set_temperature
    target: {entity_id: !input thermostat}
    data: {temperature: "{{ wanted }}"}
