import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "copilot-acp",
  aliases: ["github-copilot-acp", "copilot-acp-agent"],
  display_name: "GitHub Copilot CLI",
  api_mode: "acp",
  base_url: "acp://copilot",
  auth: "none",
  command: {
    program: "copilot",
    args: ["--acp", "--stdio"],
    program_env: ["LOCUM_COPILOT_ACP_COMMAND", "HERMES_COPILOT_ACP_COMMAND", "COPILOT_CLI_PATH"],
    args_env: ["LOCUM_COPILOT_ACP_ARGS", "HERMES_COPILOT_ACP_ARGS"]
  },
  default_model: "copilot-acp",
  fallback_models: ["copilot-acp"]
}

export default profile
