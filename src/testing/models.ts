import type { FakeRequest } from "./call.ts"

/** The model list, in the shape that the caller's vendor gives it. */
export const modelList = (models: ReadonlyArray<string>, { headers, path }: FakeRequest): object => {
  if (headers["anthropic-version"] !== undefined) {
    const data = models.map((id) => ({ type: "model", id, display_name: id, created_at: new Date(0).toISOString() }))
    return { data, has_more: false, first_id: models[0] ?? null, last_id: models.at(-1) ?? null }
  }
  if (headers["x-goog-api-key"] !== undefined || path.includes("/v1beta/models")) {
    const supportedGenerationMethods = ["generateContent"]
    return { models: models.map((id) => ({ name: `models/${id}`, displayName: id, supportedGenerationMethods })) }
  }
  return { object: "list", data: models.map((id) => ({ id, object: "model", created: 0, owned_by: "fake" })) }
}
