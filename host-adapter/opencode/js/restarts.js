// When an engine that has stopped is started again.

/** This many stops in a row are followed by a new start at once. */
const QUICK_RESTARTS = 4
/** Later ones are followed by a pause that doubles, since a hanging engine costs a request its deadline. */
const FIRST_PAUSE_MS = 5000
export const LONGEST_PAUSE_MS = 300_000
/** An engine that lasted this long was well, and the count begins again. */
const STEADY_MS = 60_000

/** @typedef {{ pauseMs: number, isFirstPause: boolean }} Restart */

export class Restarts {
  #stopsInARow = 0
  #startedAt = 0

  noteStart() {
    this.#startedAt = performance.now()
  }

  /** @returns {Restart} */
  afterStop() {
    if (performance.now() - this.#startedAt >= STEADY_MS) this.#stopsInARow = 0
    const pauses = ++this.#stopsInARow - QUICK_RESTARTS
    const pauseMs = pauses > 0 ? Math.min(FIRST_PAUSE_MS * 2 ** (pauses - 1), LONGEST_PAUSE_MS) : 0
    return { pauseMs, isFirstPause: pauses === 1 }
  }
}
