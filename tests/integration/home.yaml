# Two lamps that follow real rooms. The other automations follow states that a test sets.
input_boolean:
  office_relay:
  hallway_relay:
  den_relay:
  heater:
input_text:
  diary:
    initial: ""

template:
  - light:
      - name: Office lamp
        state: "{{ is_state('input_boolean.office_relay', 'on') }}"
        turn_on: {action: input_boolean.turn_on, target: {entity_id: input_boolean.office_relay}}
        turn_off: {action: input_boolean.turn_off, target: {entity_id: input_boolean.office_relay}}
      - name: Hallway lamp
        state: "{{ is_state('input_boolean.hallway_relay', 'on') }}"
        turn_on: {action: input_boolean.turn_on, target: {entity_id: input_boolean.hallway_relay}}
        turn_off: {action: input_boolean.turn_off, target: {entity_id: input_boolean.hallway_relay}}
      - name: Den lamp
        state: "{{ is_state('input_boolean.den_relay', 'on') }}"
        turn_on: {action: input_boolean.turn_on, target: {entity_id: input_boolean.den_relay}}
        turn_off: {action: input_boolean.turn_off, target: {entity_id: input_boolean.den_relay}}

climate:
  - platform: generic_thermostat
    name: Den
    heater: input_boolean.heater
    target_sensor: sensor.den_temperature
    initial_hvac_mode: heat
    target_temp: 17

automation:
  - alias: Office lights
    use_blueprint:
      path: occupancy_service/lights.yaml
      input: {occupancy: binary_sensor.occupancy_office, lights: {entity_id: light.office_lamp}}
  - alias: Hallway lights
    use_blueprint:
      path: occupancy_service/lights.yaml
      input: {occupancy: binary_sensor.occupancy_hallway, lights: {entity_id: light.hallway_lamp}}
  - alias: Den lights
    use_blueprint:
      path: occupancy_service/lights.yaml
      input:
        occupancy: binary_sensor.den
        lights: {entity_id: light.den_lamp}
        light_level: sensor.den_light
        asleep: binary_sensor.den_asleep
  - alias: Den heating
    use_blueprint:
      path: occupancy_service/preheating.yaml
      input:
        settled: binary_sensor.den_settled
        next_arrival: sensor.den_next_arrival
        thermostat: climate.den
        comfort: 21
        saving: 17
  - alias: Away and asleep
    use_blueprint:
      path: occupancy_service/away_and_asleep.yaml
      input:
        occupancy: binary_sensor.flat
        asleep: binary_sensor.flat_asleep
        wait: {seconds: 0}
        when_away: [{action: script.note, data: {word: away}}]
        when_home: [{action: script.note, data: {word: home}}]
        when_asleep: [{action: script.note, data: {word: asleep}}]
        when_awake: [{action: script.note, data: {word: awake}}]

script:
  note:
    sequence:
      - action: input_text.set_value
        target: {entity_id: input_text.diary}
        data: {value: "{{ states('input_text.diary') }} {{ word }}"}
