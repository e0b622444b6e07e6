// V1's client reuses its connections, and its server closes idle ones. A call that meets such a close is reset unread.

/**
 * Makes a call, and once more if its connection was reset.
 * @template T
 * @param {() => Promise<T>} call
 */
export async function repeatIfReset(call) {
  try {
    return await call()
  } catch (error) {
    if (Object(error).code !== "ECONNRESET") throw error
    return call()
  }
}

/**
 * The same client, with every call repeated like that.
 * @template {object} Client
 * @param {Client} client
 * @returns {Client}
 */
export function repeatingIfReset(client) {
  return new Proxy(client, {
    get(target, name) {
      /** @type {unknown} */
      const member = Reflect.get(target, name)
      if (typeof member === "function")
        return (/** @type {unknown[]} */ ...args) => repeatIfReset(() => Reflect.apply(member, target, args))
      return member && typeof member === "object" ? repeatingIfReset(member) : member
    },
  })
}
