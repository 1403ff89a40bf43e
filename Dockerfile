FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home arena \
    && install --directory --owner arena --mode 700 /data

# PyPI's torch is the CUDA build. docs/deployment.md says how to get the small one.
ARG TORCH_INDEX=
COPY constraints.txt /source/
RUN pip install --no-cache-dir --constraint /source/constraints.txt \
    ${TORCH_INDEX:+--no-deps --index-url "$TORCH_INDEX"} torch
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source

USER arena
WORKDIR /data
ENV ARENA_HOME=/data PYTHONUNBUFFERED=1
RUN python -m worlds.voxel
EXPOSE 8000
CMD ["basalt-arena", "serve", "--host", "0.0.0.0"]
