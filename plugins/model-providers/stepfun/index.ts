import type { Profile } from "../../../src/providers/profile.ts"

const profile: Profile = {
  name: "stepfun",
  aliases: ["step", "stepfun-coding-plan"],
  display_name: "StepFun Step Plan",
  base_url: "https://api.stepfun.ai/step_plan/v1",
  base_url_env: "STEPFUN_BASE_URL",
  hosts: ["api.stepfun.com"],
  env_vars: ["STEPFUN_API_KEY"],
  default_model: "step-3.5-flash",
  fallback_models: ["step-3.5-flash", "step-3.5-flash-2603"],
  aux_model: "step-3.5-flash"
}

export default profile
