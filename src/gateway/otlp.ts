import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as OtlpMetrics from "effect/observability/OtlpMetrics"
import * as OtlpSerialization from "effect/observability/OtlpSerialization"
import * as OtlpTracer from "effect/observability/OtlpTracer"
import * as References from "effect/References"
import { version } from "../core/version.ts"

/** Exports spans and metrics as the standard `OTEL_*` variables say. */
export const layerOtlp = (env: Readonly<Record<string, string | undefined>>): Layer.Layer<never> => {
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
    ])
  )
}
