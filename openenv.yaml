spec_version: 1
name: strategist
type: space
runtime: fastapi
app: poc_server:create_app
port: 8000
