# Build from the project's root: docker build -f docker/Dockerfile -t occupancy-service .
# Every dependency has wheels for amd64 and arm64, so no compiler is needed.
ARG BASE=docker.io/library/python:3.13-slim-trixie

FROM ${BASE} AS build
# For a build with no network: a mounted folder of wheels.
ARG PIP_FIND_LINKS=""
ARG PIP_NO_INDEX=false
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN python3 -m venv /opt/occupancy
COPY requirements.txt ./
RUN /opt/occupancy/bin/pip install --only-binary :all: --no-deps -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY alembic alembic
COPY app app
RUN /opt/occupancy/bin/pip install --no-deps . \
    && /opt/occupancy/bin/pip check \
    && /opt/occupancy/bin/pip uninstall --yes pip \
    && cd /opt/occupancy/lib/python3*/site-packages \
    && find numpy scipy pyarrow -type d \( -name tests -o -name include \) -prune -exec rm -r {} + \
    && rm -f pyarrow/libarrow_flight.* pyarrow/libarrow_s3.* pyarrow/libarrow_gcs.* pyarrow/libarrow_azure.* \
    && /opt/occupancy/bin/python -c "import pyarrow.compute, pyarrow.csv, occupancy.mixture.fitting, occupancy.server.serve"

FROM ${BASE}
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data occupancy \
    && install -d -m 0700 -o occupancy -g occupancy /data
COPY --from=build /opt/occupancy /opt/occupancy
COPY docker/healthcheck.py /opt/occupancy/healthcheck.py
ENV PATH=/opt/occupancy/bin:$PATH OCCUPANCY_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python3", "-IS", "/opt/occupancy/healthcheck.py"]
ENTRYPOINT ["occupancy"]
CMD ["serve", "--host", "0.0.0.0"]
