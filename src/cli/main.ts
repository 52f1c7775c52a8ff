#!/usr/bin/env node
import module from "node:module"

// Node 20 has no compile cache. Where there is one, it covers only what is loaded after this call.
module.enableCompileCache?.()
const { run } = await import("./run.ts")
run()
