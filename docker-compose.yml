# Basalt Arena on PostgreSQL and Redis. docs/deployment.md walks through it.
name: basalt-arena

x-environment: &environment
  # ARENA_HUB is set on machines that run only workers: the address of the one that runs the rest.
  DATABASE_URL: postgres://arena:${POSTGRES_PASSWORD:?put a password of letters and digits in .env}@${ARENA_HUB:-postgres}:5432/arena
  REDIS_URL: redis://:${POSTGRES_PASSWORD}@${ARENA_HUB:-redis}:6379/0
  ARENA_LOG_FORMAT: ${ARENA_LOG_FORMAT:-json}
  ARENA_LOG_LEVEL: ${ARENA_LOG_LEVEL:-INFO}
  # Each of these is passed on if .env has it.
  ARENA_URL:
  ARENA_SECRET_KEY:
  ARENA_STORAGE:
  ARENA_CACHE_GB:
  ARENA_DINOV2:
  ARENA_DISK_RESERVE_MB:
  ARENA_IMPORT_IN_PLACE:
  ARENA_JOB_LEASE_SECONDS:
  ARENA_MAX_UPLOAD_MB:
  ARENA_MINERL_EPISODES:
  ARENA_MINERL_HEAP:
  ARENA_MINERL_LAUNCH_SECONDS:
  ARENA_MINERL_STEP_SECONDS:
  ARENA_POLICIES:
  ARENA_PROXIES:
  ARENA_RATER_CPU_SHARE:
  ARENA_TIME_ZONE:
  ARENA_WEB_PROCESSES:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:
  HF_HOME: /data/huggingface  # or each new container would download its models again

x-service: &service
  restart: unless-stopped
  logging:
    driver: local  # which rotates its files

x-arena: &arena
  <<: *service
  build:
    context: .
    args: &arguments
      ARENA_EXTRAS: ${ARENA_EXTRAS:-}
      TORCH_INDEX: ${TORCH_INDEX:-}
  environment: *environment
  volumes: ["data:/data"]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

# Each check starts Python, which is a second of CPU, so they are a minute apart.
x-alive: &alive
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  web:
    <<: *arena
    command: gunicorn --config python:arena.webserver --bind 0.0.0.0:8000
    ports: ["127.0.0.1:${ARENA_PORT:-8000}:8000"]
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready/')"
      interval: 10s
      start_period: 30s

  rollout:
    <<: *arena
    command: celery --quiet --app arena worker --queues rollout
    environment:
      <<: *environment
      OMP_NUM_THREADS: "1"
    healthcheck: { <<: *alive, test: basalt-arena alive rollout }
    deploy:
      replicas: ${ROLLOUT_WORKERS:-2}

  train: &train
    <<: *arena
    command: celery --quiet --app arena worker --queues train
    healthcheck: { <<: *alive, test: basalt-arena alive train }
    deploy:
      replicas: ${TRAIN_WORKERS:-1}

  default:
    <<: *arena
    command: celery --quiet --app arena worker --queues default
    healthcheck: { <<: *alive, test: basalt-arena alive default }

  scheduler:
    <<: *arena
    command: celery --quiet --app arena beat
    healthcheck: { <<: *alive, test: basalt-arena alive scheduler }

  migrate:
    <<: *arena
    command: basalt-arena migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    <<: *service
    image: postgres:15
    # A worker holds up to three connections, and a web process eight.
    command: postgres -c max_connections=500 -c shared_buffers=512MB
    shm_size: 256mb
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username arena
      interval: 2s
      retries: 30

  redis:
    <<: *service
    image: redis:7
    # The job rows are the truth, so the queue may be lost.
    command: [redis-server, --save, "", --requirepass, "${POSTGRES_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${POSTGRES_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep --quiet PONG
      interval: 2s

  minerl:
    <<: *arena
    profiles: [minerl]
    build:
      context: .
      target: minerl
      args:
        <<: *arguments
        MINERL_EXTRAS: ${MINERL_EXTRAS:-}
    command: celery --quiet --app arena worker --queues minerl
    healthcheck: { <<: *alive, test: basalt-arena alive minerl }
    deploy:
      replicas: ${MINERL_WORKERS:-1}

  # Set TRAIN_WORKERS=0 with it, or the worker without a GPU takes some of the training.
  train-gpu:
    <<: *train
    profiles: [gpu]
    build:
      context: .
      args: { <<: *arguments, TORCH_INDEX: "" }  # PyPI's torch is the CUDA build
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  # It gets and renews the certificate for ARENA_URL by itself.
  proxy:
    <<: *service
    profiles: [tls]
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${ARENA_URL:-}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    depends_on:
      web: { condition: service_healthy }

volumes:
  certificates:
  data:
  database:
