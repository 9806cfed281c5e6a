blueprint:
  name: Away and asleep
  description: >-
    Runs your actions when the last person leaves, when the first comes home, when everyone has fallen asleep and when
    someone gets up. A restart of Home Assistant or of the occupancy service runs none of them.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    occupancy:
      name: Home
      description: The home's occupancy sensor, such as binary_sensor.occupancy_home.
      selector:
        entity:
          filter: {domain: binary_sensor, device_class: occupancy}
    asleep:
      name: Asleep sensor
      description: The home's, such as binary_sensor.occupancy_home_asleep.
      selector:
        entity:
          filter: {domain: binary_sensor}
    wait:
      name: Wait
      description: How long the home must have been empty, or asleep, before your actions run.
      default: {minutes: 10}
      selector:
        duration:
    when_away:
      name: When everyone has left
      default: []
      selector:
        action:
    when_home:
      name: When someone comes home
      description: This also runs after an absence that was shorter than the wait.
      default: []
      selector:
        action:
    when_asleep:
      name: When everyone is asleep
      default: []
      selector:
        action:
    when_awake:
      name: When someone gets up
      default: []
      selector:
        action:

mode: queued

# Both ends are named, because a restart passes through `unavailable` and must change nothing.
triggers:
  - {id: away, trigger: state, entity_id: !input occupancy, from: "on", to: "off", for: !input wait}
  - {id: home, trigger: state, entity_id: !input occupancy, from: "off", to: "on"}
  - {id: asleep, trigger: state, entity_id: !input asleep, from: "off", to: "on", for: !input wait}
  - {id: awake, trigger: state, entity_id: !input asleep, from: "on", to: "off"}

actions:
  - choose:
      - conditions: {condition: trigger, id: away}
        sequence: !input when_away
      - conditions: {condition: trigger, id: home}
        sequence: !input when_home
      - conditions: {condition: trigger, id: asleep}
        sequence: !input when_asleep
      - conditions: {condition: trigger, id: awake}
        sequence: !input when_awake
