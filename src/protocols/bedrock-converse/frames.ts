import { eventTooLarge, maxEventSize } from "../reading/events.ts"

const lengthBytes = 4
const emptyFrameBytes = 16

/** Cuts bytes into the frames of an AWS event stream, each of which starts with its length. `onFrame` returns true to stop. */
export const splitFrames = (onFrame: (frame: Uint8Array) => boolean): ((bytes: Uint8Array) => void) => {
  let pieces: Array<Uint8Array> = []
  let size = 0
  let needed = lengthBytes
  let stopped = false
  return (bytes) => {
    if (stopped) return
    pieces.push(bytes)
    size += bytes.length
    if (size < needed) return
    let rest = Buffer.concat(pieces)
    while (!stopped) {
      needed = lengthBytes
      if (rest.length < needed) break
      needed = rest.readUInt32BE()
      if (needed > maxEventSize) throw eventTooLarge()
      if (needed < emptyFrameBytes) throw new Error("The reply is not an AWS event stream")
      if (rest.length < needed) break
      stopped = onFrame(rest.subarray(0, needed))
      rest = rest.subarray(needed)
    }
    pieces = [rest]
    size = rest.length
  }
}
