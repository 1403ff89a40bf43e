# Opens PostgreSQL and Redis to workers on other machines, on one private address only.
services:
  postgres:
    ports: ["${HUB_ADDRESS:?put this machine's private IP address in .env}:5432:5432"]
  redis:
    ports: ["${HUB_ADDRESS}:6379:6379"]
