spec_version: 1
name: strategist
type: space
runtime: fastapi
app: poc_server:create_app
port: 8000
variables:
  POC_ALLOWED_HOSTS: "*.hf.space"
# This describes BoardSim, which answers at the root.
validation:
  reward:
    # A step can cross the whole span of the return, which is -10 to 40.
    range: [-50.0, 50.0]
    floor_margin: 0.1
  resources:
    cpu: 1.0
    memory_mb: 2048
    disk_mb: 4096
    episode_timeout_s: 600.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [strategy, negotiation]
