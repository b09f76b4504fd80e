// Importing the whole package would be slower, and would replace the dispatcher behind a library user's fetch.
declare module 'undici/lib/dispatcher/env-http-proxy-agent.js' {
  export { EnvHttpProxyAgent as default } from 'undici';
}
