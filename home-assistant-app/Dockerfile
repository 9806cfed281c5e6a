# The service's image, as the Supervisor runs it. Build that first, from docker/Dockerfile.
ARG SERVICE=localhost/occupancy-service
FROM ${SERVICE}

# The Supervisor mounts /data as root's.
USER 0:0
# The Supervisor's watchdog looks after it instead.
HEALTHCHECK NONE
CMD ["home-assistant-app", "--host", "0.0.0.0", "--supervisor", "http://supervisor"]
