# Basalt Arena on PostgreSQL and Redis. docs/deployment.md walks through it.
name: basalt-arena

x-environment: &environment
  DATABASE_URL: postgres://arena:${POSTGRES_PASSWORD:?put a password of letters and digits in .env}@postgres/arena
  REDIS_URL: redis://redis/0
  ARENA_URL: ${ARENA_URL:-}
  ARENA_POLICIES: ${ARENA_POLICIES:-}

x-arena: &arena
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:-}
  environment: *environment
  volumes: ["data:/data"]
  init: true
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  web:
    <<: *arena
    command: gunicorn --config python:arena.webserver --bind 0.0.0.0:8000
    ports: ["127.0.0.1:${ARENA_PORT:-8000}:8000"]
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"
      interval: 10s

  rollout:
    <<: *arena
    command: celery --app arena worker --queues rollout
    environment:
      <<: *environment
      OMP_NUM_THREADS: "1"
    deploy:
      replicas: ${ROLLOUT_WORKERS:-2}

  minerl:
    <<: *arena
    profiles: [minerl]
    build:
      context: .
      target: minerl
      args:
        MINERL_EXTRAS: ${MINERL_EXTRAS:-}
        TORCH_INDEX: ${TORCH_INDEX:-}
    command: celery --app arena worker --queues minerl
    deploy:
      replicas: ${MINERL_WORKERS:-1}

  train:
    <<: *arena
    command: celery --app arena worker --queues train

  default:
    <<: *arena
    command: celery --app arena worker --queues default

  scheduler:
    <<: *arena
    command: celery --app arena beat

  migrate:
    <<: *arena
    command: basalt-arena migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username arena
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    command: redis-server --save ""  # the job rows are the truth, so the queue may be lost
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 2s

volumes:
  data:
  database:
