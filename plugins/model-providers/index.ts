import type { Profile } from "../../src/providers/profile.ts"
import actual from "./actual/index.ts"
import aiGateway from "./ai-gateway/index.ts"
import alibaba from "./alibaba/index.ts"
import alibabaCodingPlan from "./alibaba-coding-plan/index.ts"
import anthropic from "./anthropic/index.ts"
import arcee from "./arcee/index.ts"
import azureFoundry from "./azure-foundry/index.ts"
import bedrock from "./bedrock/index.ts"
import cerebras from "./cerebras/index.ts"
import commandcode from "./commandcode/index.ts"
import commandcodeAnthropic from "./commandcode-anthropic/index.ts"
import copilot from "./copilot/index.ts"
import copilotAcp from "./copilot-acp/index.ts"
import custom from "./custom/index.ts"
import deepinfra from "./deepinfra/index.ts"
import deepseek from "./deepseek/index.ts"
import fireworks from "./fireworks/index.ts"
import gemini from "./gemini/index.ts"
import gmi from "./gmi/index.ts"
import googleGeminiCli from "./google-gemini-cli/index.ts"
import groq from "./groq/index.ts"
import huggingface from "./huggingface/index.ts"
import kilocode from "./kilocode/index.ts"
import kimiCoding from "./kimi-coding/index.ts"
import kimiCodingCn from "./kimi-coding-cn/index.ts"
import llamacpp from "./llamacpp/index.ts"
import lmstudio from "./lmstudio/index.ts"
import metaAi from "./meta-ai/index.ts"
import minimax from "./minimax/index.ts"
import minimaxCn from "./minimax-cn/index.ts"
import minimaxOauth from "./minimax-oauth/index.ts"
import mistral from "./mistral/index.ts"
import nebiusTokenFactory from "./nebius-token-factory/index.ts"
import nous from "./nous/index.ts"
import novita from "./novita/index.ts"
import nvidia from "./nvidia/index.ts"
import ollama from "./ollama/index.ts"
import ollamaCloud from "./ollama-cloud/index.ts"
import openai from "./openai/index.ts"
import openaiCodex from "./openai-codex/index.ts"
import opencodeGo from "./opencode-go/index.ts"
import opencodeZen from "./opencode-zen/index.ts"
import openrouter from "./openrouter/index.ts"
import qwenOauth from "./qwen-oauth/index.ts"
import router from "./router/index.ts"
import stepfun from "./stepfun/index.ts"
import tencentTokenhub from "./tencent-tokenhub/index.ts"
import together from "./together/index.ts"
import upstage from "./upstage/index.ts"
import vertex from "./vertex/index.ts"
import vllm from "./vllm/index.ts"
import xai from "./xai/index.ts"
import xaiOauth from "./xai-oauth/index.ts"
import xiaomi from "./xiaomi/index.ts"
import zai from "./zai/index.ts"

export const builtIn: ReadonlyArray<Profile> = [
  actual,
  aiGateway,
  alibaba,
  alibabaCodingPlan,
  anthropic,
  arcee,
  azureFoundry,
  bedrock,
  cerebras,
  commandcode,
  commandcodeAnthropic,
  copilot,
  copilotAcp,
  custom,
  deepinfra,
  deepseek,
  fireworks,
  gemini,
  gmi,
  googleGeminiCli,
  groq,
  huggingface,
  kilocode,
  kimiCoding,
  kimiCodingCn,
  llamacpp,
  lmstudio,
  metaAi,
  minimax,
  minimaxCn,
  minimaxOauth,
  mistral,
  nebiusTokenFactory,
  nous,
  novita,
  nvidia,
  ollama,
  ollamaCloud,
  openai,
  openaiCodex,
  opencodeGo,
  opencodeZen,
  openrouter,
  qwenOauth,
  router,
  stepfun,
  tencentTokenhub,
  together,
  upstage,
  vertex,
  vllm,
  xai,
  xaiOauth,
  xiaomi,
  zai
]
