/** @param {import("./shim.js").ShimV2} _shim */
export function servePrompts(_shim) {}
