/**
 * A map that forgets its least recently used entries.
 * @template Value
 * @extends {Map<string, Value>}
 */
export class Recent extends Map {
  #limit

  /** @param {number} limit */
  constructor(limit) {
    super()
    this.#limit = limit
  }

  /**
   * The entry for `key`, made if need be, which then counts as the newest.
   * @param {string} key
   * @param {() => Value} make
   */
  use(key, make) {
    const value = this.get(key) ?? make()
    this.delete(key)
    this.set(key, value)
    for (const oldest of this.keys()) {
      if (this.size <= this.#limit) break
      this.delete(oldest)
    }
    return value
  }
}
