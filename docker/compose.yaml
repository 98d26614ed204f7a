# docker compose -f docker/compose.yaml up --build
# WORLD is the world's folder, and PUBLIC the address by which players reach this machine.
services:
  troupe:
    image: troupe
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # After a restart the session goes on, under the world as it is then.
    entrypoint: [sh, -c, 'exec troupe serve "$$@" $$(test -e troupe.db && echo --resume)', troupe]
    command: [/world, --listen, "0.0.0.0:7420", --public, "${PUBLIC:-localhost}"]
    ports:
      - "7420:7420"
    volumes:
      - "${WORLD:-../worlds/tower}:/world:ro"
      - recordings:/data
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  recordings:
