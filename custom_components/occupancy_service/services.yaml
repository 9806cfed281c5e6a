i_am_here: &override
  fields:
    device_id: &device
      required: true
      selector:
        device:
          integration: occupancy_service
    duration:
      default:
        hours: 1
      selector:
        duration:
          enable_day: true

nobody_is_here: *override

get_forecast:
  fields:
    device_id: *device
    hours:
      default: 4
      selector:
        number:
          min: 1
          max: 48
          unit_of_measurement: h
    step:
      default: 60
      selector:
        number:
          min: 5
          max: 240
          step: 5
          unit_of_measurement: min
