// The names of the globals and modules that a runtime has by itself, and that lead nowhere or are tried as routes.

const words = (text) => new Set(text.split(/\s+/));

/** Its own functions and objects. */
export const KNOWN = words(`Deno Cloudflare Buffer ServiceWorkerGlobalScope globalThis global self window constructor
  getParent nodeBootstrap eval isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent
  escape unescape console performance crypto navigator location setTimeout setInterval setImmediate
  clearTimeout clearInterval clearImmediate queueMicrotask structuredClone atob btoa reportError fetch process
  require module exports addEventListener removeEventListener dispatchEvent localStorage sessionStorage caches
  alert confirm prompt close closed name scheduler createImageBitmap print onbeforeunload onerror onload
  onunhandledrejection onunload`);

/** Its classes. A host may assign something else to such a name. */
export const CLASSES = words(`AbortController AbortSignal AggregateError Array ArrayBuffer AsyncDisposableStack
  Atomics BigInt BigInt64Array BigUint64Array Blob Body Boolean BroadcastChannel ByteLengthQueuingStrategy Cache
  CacheStorage CloseEvent CompressionStream CountQueuingStrategy Crypto CryptoKey CustomEvent DOMException DOMMatrix
  DOMMatrixReadOnly DOMPoint DOMPointReadOnly DOMQuad DOMRect DOMRectReadOnly DataView Date DecompressionStream
  DisposableStack Error ErrorEvent EvalError Event EventSource EventTarget ExtendableEvent FetchEvent File FileReader
  FinalizationRegistry FixedLengthStream Float16Array Float32Array Float64Array FormData Function GPU GPUAdapter
  GPUAdapterInfo GPUBindGroup GPUBindGroupLayout GPUBuffer GPUBufferUsage GPUCanvasContext GPUColorWrite
  GPUCommandBuffer GPUCommandEncoder GPUCompilationInfo GPUCompilationMessage GPUComputePassEncoder GPUComputePipeline
  GPUDevice GPUDeviceLostInfo GPUError GPUInternalError GPUMapMode GPUOutOfMemoryError GPUPipelineError
  GPUPipelineLayout GPUQuerySet GPUQueue GPURenderBundle GPURenderBundleEncoder GPURenderPassEncoder GPURenderPipeline
  GPUSampler GPUShaderModule GPUShaderStage GPUSupportedFeatures GPUSupportedLimits GPUTexture GPUTextureUsage
  GPUTextureView GPUUncapturedErrorEvent GPUValidationError HTMLRewriter Headers IdentityTransformStream ImageBitmap
  ImageBitmapRenderingContext ImageData Int16Array Int32Array Int8Array InternalError Intl Iterator JSON Location Lock
  LockManager Map Math MessageChannel MessageEvent MessagePort Navigator NavigatorUAData Number Object OffscreenCanvas
  Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList
  PerformanceResourceTiming ProgressEvent Promise PromiseRejectionEvent Proxy QuotaExceededError RangeError
  ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableStreamDefaultController ReadableStreamDefaultReader ReferenceError Reflect RegExp Request Response
  ScheduledEvent Set SharedArrayBuffer Storage String SubtleCrypto SuppressedError Symbol SyntaxError TailEvent
  Temporal TextDecoder TextDecoderStream TextEncoder TextEncoderStream TraceEvent TransformStream
  TransformStreamDefaultController TypeError URIError URL URLPattern URLSearchParams Uint16Array Uint32Array
  Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly WebSocket WebSocketPair
  WebSocketRequestResponsePair Window Worker WorkerGlobalScope WritableStream WritableStreamDefaultController
  WritableStreamDefaultWriter`);

/** Its built-in modules, by the first part of their names. Those that start with _ are parts of these. */
export const MODULES = words(`assert async_hooks buffer child_process cluster console constants crypto dgram
  diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
  querystring readline repl sea sqlite stream string_decoder sys test timers tls trace_events tty url util v8 vm wasi
  worker_threads zlib`);

/** Modules that some versions of Node have, but leave out of their list. */
export const UNLISTED_MODULES = ['ffi', 'quic', 'vfs'];
