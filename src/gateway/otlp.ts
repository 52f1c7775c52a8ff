import * as ConfigProvider from "effect/ConfigProvider"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as UrlParams from "effect/http/UrlParams"
import * as Layer from "effect/Layer"
import * as OtlpMetrics from "effect/observability/OtlpMetrics"
import * as OtlpSerialization from "effect/observability/OtlpSerialization"
import * as OtlpTracer from "effect/observability/OtlpTracer"
import * as References from "effect/References"
import type * as Scope from "effect/Scope"
import type { Env } from "../config/config.ts"
import { ConfigError } from "../core/errors.ts"
import { version } from "../core/version.ts"

const layerOtlp = (env: Env): Layer.Layer<never> => {
  const protocol = env.OTEL_EXPORTER_OTLP_PROTOCOL
  if (protocol === "grpc") {
    const warning = Effect.logWarning(
      "Nothing is exported: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json."
    )
    return Layer.effectDiscard(Effect.provideService(warning, References.LogToStderr, true))
  }
  const resource = { serviceName: env.OTEL_SERVICE_NAME || "locum", serviceVersion: version }
  // OpenTelemetry's default for these two is `otlp`, and Effect's is none.
  const variables = { OTEL_TRACES_EXPORTER: "otlp", OTEL_METRICS_EXPORTER: "otlp", ...env }
  return Layer.merge(OtlpTracer.layerFromConfig({ resource }), OtlpMetrics.layerFromConfig({ resource })).pipe(
    Layer.provide([
      protocol === "http/json" ? OtlpSerialization.layerJson : OtlpSerialization.layerProtobuf,
      FetchHttpClient.layer,
      ConfigProvider.layer(ConfigProvider.fromEnvRecord(variables))
    ]),
    // A request's span has its URL, and some clients put their key in the query.
    Layer.merge(Layer.succeed(UrlParams.CurrentRedactedNames, [/./]))
  )
}

/** Exports spans and metrics as the standard `OTEL_*` variables say. Effect's own error could quote a header's secret. */
export const startExporters = (env: Env): Effect.Effect<Context.Context<never>, ConfigError, Scope.Scope> =>
  Effect.catchDefect(Layer.build(layerOtlp(env)), (defect) => {
    const name = /OTEL_\w+/.exec(String(defect))?.[0] ?? "An OTEL_* variable"
    return Effect.fail(new ConfigError({ message: `${name} has a value that OpenTelemetry does not allow.` }))
  })
