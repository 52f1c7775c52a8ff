import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "bedrock",
  aliases: ["aws", "aws-bedrock", "amazon-bedrock", "amazon"],
  display_name: "AWS Bedrock",
  api_mode: "bedrock_converse",
  base_url: "https://bedrock-runtime.{region}.amazonaws.com",
  url_variables: {
    region: { config: "bedrock.region", env: ["AWS_REGION", "AWS_DEFAULT_REGION"], default: "us-east-1" }
  },
  base_url_env: "BEDROCK_BASE_URL",
  hosts: [
    "bedrock-runtime-fips.{region}.amazonaws.com",
    "bedrock-runtime.{region}.amazonaws.com.cn",
    "*.bedrock-runtime.{region}.vpce.amazonaws.com",
    "bedrock-mantle.{region}.api.aws"
  ],
  env_vars: ["AWS_BEARER_TOKEN_BEDROCK"],
  general_env_vars: ["AWS_BEARER_TOKEN_BEDROCK"],
  auth: "aws",
  default_model: "us.anthropic.claude-sonnet-5",
  fallback_models: [
    "us.anthropic.claude-sonnet-5",
    "us.anthropic.claude-sonnet-4-6",
    "us.anthropic.claude-haiku-4-5-20251001-v1:0"
  ],
  aux_model: "us.anthropic.claude-haiku-4-5-20251001-v1:0",
  quirks: { auth_header: "bearer" },
  rules: [{ model: "amazon\\.nova-", on: "bedrock_converse", quirks: { rich_tool_results: true } }]
}

export default profile
