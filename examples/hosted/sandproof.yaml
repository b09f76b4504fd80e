version: 1
name: hosted
sandbox:
  module: ./sandbox.mjs
  options: { url: "{env.SANDBOX_URL}", token: "{env.SANDBOX_TOKEN}" }
  probe: /in/probe
