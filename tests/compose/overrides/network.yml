# The test makes the network, because the stand-ins join it before the installation starts.
networks:
  default:
    name: superagent-compose-test-network
    external: true
