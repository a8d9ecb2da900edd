# One server on one PostgreSQL. See docs/deploy.md.
services:
  carryover:
    build: .
    environment:
      CARRYOVER_DATABASE_URL: postgresql://carryover@postgres/carryover
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
      CARRYOVER_ALLOWED_HOSTS: ${CARRYOVER_ALLOWED_HOSTS:-}
    ports:
      - 127.0.0.1:8765:8765
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: carryover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 1gb
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=carryover]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
