import * as Result from "effect/Result"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { apiModes } from "../core/api-mode.ts"
import { efforts } from "../core/effort.ts"
import type { Profile } from "./profile.ts"
import type { Traits } from "./traits.ts"

const optional = Schema.optional

const textThat = (test: (text: string) => boolean, expected: string) =>
  Schema.String.check(Schema.makeFilter((text) => test(text) || `Expected ${expected}`))

const Name = textThat((text) => /^[a-z0-9][\w.-]*$/i.test(text), "a name of letters, digits, dots and dashes")
const Variable = textThat((text) => /^[a-z_]\w*$/i.test(text), "the name of an environment variable")
const BaseUrl = textThat(
  (text) => /^(https?|acp):\/\//i.test(text) && URL.canParse(text.replace(/\{\w+\}/g, "1")),
  "an http or https URL"
)
const Host = textThat(
  (text) => /^[\w*{}.-]+(:\d+)?$/.test(text) && !/[*{][^.]*(\.[^.]*)?$/.test(text),
  "a host name, with no wildcard in its last two labels"
)
const Pattern = textThat((text) => Result.isSuccess(Result.try(() => new RegExp(text))), "a regular expression")
const HeaderName = textThat((text) => /^[\w!#$%&'*+.^`|~-]+$/.test(text), "a header name")
const Headers = Schema.Record(
  HeaderName,
  textThat((text) => /^[\t -~]*$/.test(text), "one line of ASCII")
)

const Flag = optional(Schema.Boolean)
const Text = optional(Schema.NonEmptyString)
const Texts = Schema.Array(Schema.String)
const Variables = optional(Schema.Array(Variable))
const Positive = Schema.Int.check(Schema.isGreaterThan(0))
const Count = optional(Positive)
const ApiMode = Schema.Literals(apiModes)
const Effort = Schema.Literals(efforts)
const Body = Schema.Record(Schema.String, Schema.Json)

/** Makes the compiler ask for a schema whenever the type gains a field. */
type FieldsOf<A> = { readonly [K in keyof A]-?: Schema.Top }

const TraitsSchema = Schema.Struct({
  context_length: Count,
  max_output_tokens: Count,
  default_max_tokens: Count,
  vision: Flag,
  tools: Flag,
  max_image_bytes: Count,
  max_image_side: Count,
  many_images: optional(Schema.Struct({ over: Positive, max_side: Positive })),
  auth_header: optional(Schema.Literals(["bearer", "x-api-key", "x-goog-api-key", "api-key"])),
  strip_model_prefix: Text,
  hyphenate_model: Flag,
  default_path: optional(textThat((text) => text.startsWith("/"), "a path that starts with /")),
  query: optional(Schema.Record(Schema.String, Schema.String)),
  vision_headers: optional(Headers),
  session_header: optional(HeaderName),
  session_field: Text,
  initiator_header: optional(HeaderName),
  extra_body: optional(Body),
  omit_fields: optional(Texts),
  stream_only: Flag,
  envelope: optional(Schema.Literal("code_assist")),
  max_tokens_field: optional(Schema.Literals(["max_tokens", "max_completion_tokens"])),
  temperature: optional(Schema.Union([Schema.Finite, Schema.Literal("omit")])),
  efforts: optional(Schema.Record(Effort, Schema.optionalKey(Body))),
  default_effort: optional(Effort),
  effort_with_tools: optional(Effort),
  effort_with_forced_tool: optional(Effort),
  forced_tool_choice: Flag,
  structured_output: optional(Schema.Literals(["schema", "json_object", "prompt"])),
  cache_markers: Flag,
  reasoning_replay: optional(Schema.Literals(["own", "padded"])),
  array_content: Flag,
  nine_character_ids: Flag,
  plain_ids: Flag,
  system_turns: Flag,
  assistant_after_tool: Flag,
  custom_tools: Flag,
  signed_calls: Flag,
  rich_tool_results: Flag
} satisfies FieldsOf<Traits>)

/** Checks a profile that came from outside the program. */
export const ProfileSchema: Schema.Decoder<Profile> = Schema.Struct({
  name: Name,
  aliases: optional(Schema.Array(Name)),
  display_name: Text,
  api_mode: optional(ApiMode),
  base_url: optional(BaseUrl),
  url_variables: optional(
    Schema.Record(
      Schema.String,
      Schema.Struct({
        config: Text,
        env: Variables,
        default: Text,
        hosts: optional(Schema.Record(Schema.String, Host))
      })
    )
  ),
  base_url_env: optional(Variable),
  hosts: optional(Schema.Array(Host)),
  env_vars: Variables,
  bearer_env_vars: Variables,
  general_env_vars: Variables,
  key_scope: optional(Schema.Literal("vendor")),
  key_exchange: optional(Schema.Literal("copilot")),
  key_prefixes: optional(Schema.Record(Schema.String, Schema.Struct({ base_url: BaseUrl, api_mode: ApiMode }))),
  auth: optional(Schema.Literals(["login", "aws", "entra", "google", "none"])),
  local: Flag,
  command: optional(
    Schema.Struct({ program: Schema.NonEmptyString, args: Texts, program_env: Variables, args_env: Variables })
  ),
  default_model: Text,
  fallback_models: optional(Texts),
  aux_model: Text,
  vision_model: Text,
  headers: optional(Headers),
  provider_routing: Flag,
  key_url: Text,
  quirks: optional(TraitsSchema),
  rules: optional(
    Schema.Array(
      Schema.Struct({
        model: optional(Pattern),
        on: optional(ApiMode),
        api_mode: optional(ApiMode),
        quirks: optional(TraitsSchema)
      })
    )
  )
} satisfies FieldsOf<Profile>)

export const decodeProfile: (fields: unknown) => Effect.Effect<Profile, Schema.SchemaError> =
  Schema.decodeUnknownEffect(ProfileSchema, { errors: "all", onExcessProperty: "error" })
