import OpenAI from "openai"
import { withFailover } from "../../dist/sdk.js"
import { callsOn } from "./openai.mjs"

export const connect = ({ home }) => callsOn(withFailover(OpenAI, { home }))
