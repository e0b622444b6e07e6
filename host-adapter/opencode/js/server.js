// The server half. V1 calls `server`, and V2 calls `setup`.

import bundle from "./bundle.js"
import { serveV1 } from "./v1/index.js"
import { serveV2 } from "./v2/index.js"

export default { id: bundle.name, server: serveV1, setup: serveV2 }
