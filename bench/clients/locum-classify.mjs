import { classify } from "../../dist/classify.js"

export const connect = () => ({ classify })
