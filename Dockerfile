FROM python:3.11-slim-bookworm AS arena

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 arena \
    && install --directory --owner arena --mode 700 /data

# PyPI's torch is the CUDA build. docs/deployment.md says how to get the small one.
ARG TORCH_INDEX=
COPY constraints.txt /source/
RUN pip install --no-cache-dir --constraint /source/constraints.txt \
    ${TORCH_INDEX:+--no-deps --index-url "$TORCH_INDEX"} torch
COPY . /source
ARG ARENA_EXTRAS=
RUN pip install --no-cache-dir --constraint /source/constraints.txt \
    "/source${ARENA_EXTRAS:+[$ARENA_EXTRAS]}"

# By number, which is how Kubernetes can tell that it is not root.
USER 1000
WORKDIR /data
ENV ARENA_HOME=/data PYTHONUNBUFFERED=1
RUN python -m worlds.voxel
EXPOSE 8000
CMD ["basalt-arena", "serve", "--host", "0.0.0.0"]

# Building Minecraft is slow, so it has a stage that no change to our source touches.
FROM python:3.11-bookworm AS minerl-build
COPY --from=eclipse-temurin:8-jdk /opt/java/openjdk /opt/jdk8
ENV JAVA_HOME=/opt/jdk8 PATH=/opt/jdk8/bin:$PATH
COPY worlds/minerl/requirements.txt /
RUN python -m venv /opt/minerl \
    && /opt/minerl/bin/pip install --no-cache-dir --requirement /requirements.txt
# What outside policies need there. For VPT: "torch gym3 attrs".
ARG MINERL_EXTRAS=
RUN /opt/minerl/bin/pip install --no-cache-dir numpy==1.23.5 $MINERL_EXTRAS

# The worker of the minerl queue. It holds Minecraft, so do not publish it.
FROM arena AS minerl
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends xvfb x11-xserver-utils libgl1 \
        libgl1-mesa-dri libglib2.0-0 libxcursor1 libxi6 libxinerama1 libxtst6 \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --mode 1777 /tmp/.X11-unix
COPY --from=minerl-build /opt /opt
USER 1000
# Docker allows no namespace inside a container, whose own network keeps the game's port in.
ENV ARENA_MINERL_PYTHON=/opt/minerl/bin/python \
    ARENA_MINERL_JAVA_HOME=/opt/jdk8 \
    ARENA_MINERL_NETWORK=shared
CMD ["celery", "--quiet", "--app", "arena", "worker", "--queues", "minerl"]

# Last, so that it is what a plain build makes.
FROM arena
