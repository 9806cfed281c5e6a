name: Occupancy
version: 0.2.0
slug: occupancy
description: Tells which rooms are occupied, from the sensors that you have. It learns by itself.
url: https://github.com/OWNER/REPOSITORY
image: ghcr.io/OWNER/REPOSITORY-app
arch: [aarch64, amd64]
homeassistant: 2026.12.0

homeassistant_api: true
supervisor_api_tcp: true # the link to Core needs SUPERVISOR_TOKEN
services: ["mqtt:want"]
discovery: [occupancy_service]

ingress: true
ingress_port: 8000
ingress_stream: true # or uploads stop at 16 MiB
panel_icon: mdi:home-account
ports:
  8000/tcp: null

watchdog: http://[HOST]:[PORT:8000]/health
timeout: 60 # to finish the requests under way, and stop training
backup: cold # SQLite's files are consistent only while it is stopped
environment:
  OCCUPANCY_LOG_FORMAT: text
