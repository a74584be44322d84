# Any Debian-based image with Python 3.11 or newer and its venv module.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv /opt/superagent \
    && /opt/superagent/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM ${BASE}
# The sandbox sees this image's /usr, so a repository's toolchain belongs in this list.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the directory that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home superagent \
    && install -d -o superagent -g superagent -m 700 /var/lib/superagent /var/lib/superagent/work
COPY --from=build /opt/superagent /opt/superagent

ENV PATH=/opt/superagent/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SUPERAGENT_HOME=/var/lib/superagent
USER superagent
WORKDIR /home/superagent
VOLUME /var/lib/superagent
EXPOSE 8000
CMD ["superagent", "web", "--host", "0.0.0.0"]
