// Bundled into proper-lockfile in place of signal-exit. That package ends the process on a signal once it is the last
// listener, which cuts short the shutdown of any application that listens with `once`.
module.exports = (cleanUp) => process.once("exit", cleanUp)
