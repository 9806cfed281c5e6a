# Makes this repository a source of Home Assistant apps. scripts/name-repository fills in OWNER/REPOSITORY.
name: Occupancy
url: https://github.com/OWNER/REPOSITORY
