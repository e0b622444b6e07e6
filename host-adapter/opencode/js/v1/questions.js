/** @param {import("./shim.js").ShimV1} _shim */
export function serveQuestions(_shim) {}
