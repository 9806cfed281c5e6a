blueprint:
  name: Lights that follow occupancy
  description: >-
    Switches lights on when someone comes in, and off when the room empties. It acts only at those moments, so a lamp
    that you switch by hand stays as you left it, even when Home Assistant or the occupancy service restarts.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    occupancy:
      name: Room
      description: The room's occupancy sensor, such as binary_sensor.occupancy_kitchen.
      selector:
        entity:
          filter: {domain: binary_sensor, device_class: occupancy}
    lights:
      name: Lights
      selector:
        target:
          entity: {domain: light}
    light_level:
      name: Light sensor
      description: Optional. The lights stay off while the room is bright.
      default: ""
      selector:
        entity:
          filter: {domain: sensor, device_class: illuminance}
    dark_below:
      name: Dark below
      default: 50
      selector:
        number: {min: 1, max: 1000, unit_of_measurement: lx, mode: box}
    asleep:
      name: Asleep sensor
      description: Optional. The lights stay off while this is on. Choose the home's, such as binary_sensor.occupancy_home_asleep.
      default: ""
      selector:
        entity:
          filter: {domain: binary_sensor}

mode: queued

variables:
  occupancy: !input occupancy
  light_level: !input light_level
  dark_below: !input dark_below
  asleep: !input asleep

triggers:
  - {trigger: state, entity_id: !input occupancy, from: ["on", "off"]}

actions:
  # A restart passes through `unavailable`. What counts is whether the answer after it differs from the one before.
  - wait_template: "{{ has_value(occupancy) }}"
  - variables:
      before: "{{ trigger.from_state.state }}"
      after: >-
        {{ trigger.to_state.state if trigger.to_state and trigger.to_state.state in ['on', 'off'] else states(occupancy) }}
  - choose:
      - conditions:
          - "{{ before == 'off' and after == 'on' }}"
          # A light sensor that is unavailable counts as dark.
          - "{{ not light_level or states(light_level) | float(0) < dark_below }}"
          - "{{ not asleep or not is_state(asleep, 'on') }}"
        sequence:
          - {action: light.turn_on, target: !input lights}
      - conditions:
          - "{{ before == 'on' and after == 'off' }}"
        sequence:
          - {action: light.turn_off, target: !input lights}
